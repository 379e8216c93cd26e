package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

const screenWidth = 80

func init() {
	// The library's own pages sort groups by name and let lines run past the screen.
	cli.HelpPrinter = func(w io.Writer, _ string, command any) { fmt.Fprint(w, helpPage(command.(*cli.Command))) }
}

// commandGroup puts commands under a heading. Help shows them in the order of the source.
func commandGroup(heading string, commands ...*cli.Command) []*cli.Command {
	for _, command := range commands {
		command.Category = heading
	}
	return commands
}

func flagGroup(heading string, flags ...cli.Flag) []cli.Flag {
	for _, flag := range flags {
		flag.(cli.CategorizableFlag).SetCategory(heading)
	}
	return flags
}

// helpRow explains a command or a flag.
type helpRow struct{ heading, name, usage string }

func helpPage(c *cli.Command) string {
	rows, synopsis := flagRows(c), c.ArgsUsage
	closing := "--json prints the result as one JSON object."
	if commands := c.VisibleCommands(); len(commands) > 0 {
		rows, synopsis = nil, "COMMAND"
		for _, command := range commands {
			rows = append(rows, helpRow{cmp.Or(command.Category, "Commands"), command.Name, command.Usage})
		}
		closing = fmt.Sprintf("'%s COMMAND --help' shows a command's flags.", c.FullName())
	}
	if c == c.Root() {
		closing += " Also: --json, --version."
	}
	if c.Name == "compare" {
		// Slurm's flags have a page of their own.
		rows = slices.DeleteFunc(rows, func(row helpRow) bool { return (row.heading == slurmCategory) != c.Bool("slurm") })
		closing += "\nOn a cluster: 'gauntlet compare --slurm --help'."
	}
	page := []string{fmt.Sprintln("Usage:", strings.TrimSpace(c.FullName()+" "+synopsis), "[flags]"), wrap("", strings.ToUpper(c.Usage[:1])+c.Usage[1:]+".")}
	for line := range strings.Lines(c.Description) {
		text := strings.TrimLeft(line, " ")
		page = append(page, wrap(line[:len(line)-len(text)], text))
	}
	return strings.Join(page, "") + tabulate(rows) + "\n" + closing + "\n"
}

func flagRows(c *cli.Command) (rows []helpRow) {
	for _, flag := range c.VisibleFlags() {
		row := helpRow{cmp.Or(flag.(cli.CategorizableFlag).GetCategory(), "Flags"), "--" + flag.Names()[0], ""}
		if row.name == "--help" {
			continue
		}
		described := flag.(cli.DocGenerationFlag)
		row.name = strings.TrimSpace(row.name + " " + placeholder(described))
		row.usage = strings.ReplaceAll(described.GetUsage(), "`", "")
		if value := cmp.Or(described.GetDefaultText(), strings.Trim(described.GetValue(), `"`)); flag.(cli.RequiredFlag).IsRequired() {
			row.usage += " (required)"
		} else if !slices.Contains([]string{"", "0", "false"}, value) {
			row.usage += " (default: " + value + ")"
		}
		rows = append(rows, row)
	}
	return rows
}

// placeholder is the word for a flag's value, which its usage has between backquotes.
func placeholder(flag cli.DocGenerationFlag) string {
	_, rest, _ := strings.Cut(flag.GetUsage(), "`")
	word, _, _ := strings.Cut(rest, "`")
	return word
}

func tabulate(rows []helpRow) string {
	width := 0
	for _, row := range rows {
		width = max(width, len(row.name))
	}
	var table strings.Builder
	for i, row := range rows {
		if i == 0 || row.heading != rows[i-1].heading {
			table.WriteString("\n" + row.heading + ":\n")
		}
		table.WriteString(wrap(fmt.Sprintf("  %-*s  ", width, row.name), row.usage))
	}
	return table.String()
}

// wrap breaks text into lines that fit the screen. The first follows lead, and the others stand under it.
func wrap(lead, text string) string {
	lines := []string{lead}
	for i, word := range strings.Fields(text) {
		switch last := &lines[len(lines)-1]; {
		case i == 0:
			*last += word
		case len(*last)+1+len(word) <= screenWidth:
			*last += " " + word
		default:
			lines = append(lines, strings.Repeat(" ", len(lead))+word)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
