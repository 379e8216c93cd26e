package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

// A manualPage is README.md or a page of docs/, as a reader follows it.
//
// Every line of an sh block is a command, and so is every line after "$ " in a console block. A
// comment such as "# exits with 1" states its exit code. A block that follows "Save this as
// `NAME`:", or whose first line is "# NAME.yaml", is a file. Comments that readers do not see add
// the rest:
//
//	<!-- save: NAME -->              the next block is that file, or is appended to it
//	<!-- run: COMMANDS -->           set-up or a check, one command a line
//	<!-- small COMMAND: FLAGS -->    from here on, these replace that command's [smallBudgets]
//	<!-- skip: REASON -->            the next block is not run
//	<!-- skip TEXT: REASON -->       nor are its lines that hold TEXT
type manualPage struct {
	// path starts at the checkout.
	path string
	// prose is the text without blocks and comments.
	prose string
	steps []manualStep
	// faults are the page's breaches of these rules.
	faults []string
}

// A manualStep runs a command, saves a file, or changes a command's budget.
type manualStep struct {
	line int

	command string
	exit    int
	skipped bool

	file, text string

	budgetOf, budget string
}

var (
	blockOrComment = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$|<!-- *(save|run|small|skip)\\b *([^:\n]*):(.*?)-->")
	savedAs        = regexp.MustCompile("[Ss]ave\\sthis\\sas\\s`([^`]+)`:\\s*$")
	namedInside    = regexp.MustCompile(`^# (\S+\.yaml)\n`)
	statedExit     = regexp.MustCompile(`^exits? (?:with )?(\d)`)
	remarkStart    = regexp.MustCompile(`(^|\s)# `)
)

func readManual(t *testing.T) (pages []manualPage) {
	paths, err := filepath.Glob(filepath.Join(peertest.Root(), "docs", "*.md"))
	if len(paths) == 0 {
		t.Fatalf("there is no manual: %v", err)
	}
	pages = append(pages, readPage(t, "README.md"))
	for _, path := range paths {
		pages = append(pages, readPage(t, "docs/"+filepath.Base(path)))
	}
	return pages
}

func readPage(t *testing.T, path string) manualPage {
	data, err := os.ReadFile(filepath.Join(peertest.Root(), path))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	page := manualPage{path: path, prose: blockOrComment.ReplaceAllString(text, "")}
	var file string
	var skips []string
	for _, at := range blockOrComment.FindAllStringIndex(text, -1) {
		match, line := blockOrComment.FindStringSubmatch(text[at[0]:at[1]]), 1+strings.Count(text[:at[0]], "\n")
		language, body, verb, subject, value := match[1], match[2], match[3], strings.TrimSpace(match[4]), strings.TrimSpace(match[5])
		switch verb {
		case "save":
			file = value
		case "run":
			page.addCommands(match[5], "", line, nil)
		case "small":
			page.steps = append(page.steps, manualStep{line: line, budgetOf: subject, budget: value})
		case "skip":
			if skips = append(skips, subject); value == "" {
				page.faults = append(page.faults, fmt.Sprintf("%d: say why this is skipped", line))
			}
		default:
			if name := savedAs.FindStringSubmatch(text[max(0, at[0]-200):at[0]]); name != nil {
				file = name[1]
			} else if name := namedInside.FindStringSubmatch(body); name != nil && file == "" {
				file = name[1]
			}
			switch {
			case file != "":
				page.steps = append(page.steps, manualStep{line: line, file: file, text: body})
			case language == "sh":
				page.addCommands(body, "", line+1, skips)
			case language == "console":
				page.addCommands(body, "$ ", line+1, skips)
			case strings.HasPrefix(strings.TrimLeft(body, "$ "), "gauntlet "):
				page.faults = append(page.faults, fmt.Sprintf("%d: mark this block as sh or console, so that it runs", line))
			}
			file, skips = "", nil
		}
	}
	return page
}

func (p *manualPage) addCommands(block, prompt string, firstLine int, skips []string) {
	var begun string
	for i, line := range strings.Split(block, "\n") {
		line = begun + strings.TrimSpace(line)
		if begun = ""; strings.HasSuffix(line, `\`) {
			begun = strings.TrimSuffix(line, `\`)
			continue
		}
		line, prompted := strings.CutPrefix(line, prompt)
		parts := append(remarkStart.Split(line, 2), "")
		// The binary under test is that same program.
		command := strings.Replace(strings.TrimSpace(parts[0]), "go run ./cmd/gauntlet", "gauntlet", 1)
		step := manualStep{line: firstLine + i, command: command}
		if code := statedExit.FindStringSubmatch(parts[1]); code != nil {
			step.exit, _ = strconv.Atoi(code[1])
		}
		for _, text := range skips {
			step.skipped = step.skipped || strings.Contains(line, text)
		}
		if prompted && command != "" {
			p.steps = append(p.steps, step)
		}
	}
}
