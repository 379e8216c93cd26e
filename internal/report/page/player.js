
// A canvas counts y upwards and SVG downwards, so each y changes its sign.
const painters = {
  box: ([x, y, width, height]) => svg("rect", { x, y: -y - height, width, height }),
  disc: ([x, y, r]) => svg("circle", { cx: x, cy: -y, r }),
  ring: (at) => painters.disc(at),
  line: ([x1, y1, x2, y2]) => svg("line", { x1, y1: -y1, x2, y2: -y2 }),
  label: ([x, y, height], _, text) => svg("text", { transform: `translate(${x} ${-y}) scale(${height / 16})`, "font-size": 16 }, text ?? ""),
  arrow([x1, y1, x2, y2], [width, height]) {
    const back = Math.atan2(y1 - y2, x1 - x2), length = Math.max(width, height) / 40;
    const barb = (turn) => `${x2 + length * Math.cos(back + turn)},${-y2 - length * Math.sin(back + turn)}`;
    return svg("path", { d: `M${x1},${-y1} L${x2},${-y2} M${barb(0.5)} L${x2},${-y2} L${barb(-0.5)}` });
  },
  grid([side], [width, height]) {
    const rules = (length, rule) => Array.from({ length: Math.min(1000, length / side + 1) }, (_, i) => rule(i * side)).join("");
    return svg("path", { d: rules(width, (x) => `M${x},0V${-height}`) + rules(height, (y) => `M0,${-y}H${width}`) });
  },
};
const samples = { box: [0, 0, 1, 1], disc: [0.5, 0.5, 0.45], ring: [0.5, 0.5, 0.35], line: [0, 0.5, 1, 0.5], arrow: [0, 0.5, 1, 0.5] };

function paint(shapes, size) {
  const edge = Math.max(...size) / 200;
  const painted = shapes.map(({ kind, at, text, tone }) => fill(painters[kind](at, size, text), { class: `shape ${kind} ${tone}` }, []));
  return svg("svg", { viewBox: `${-edge} ${-size[1] - edge} ${size[0] + 2 * edge} ${size[1] + 2 * edge}` }, ...painted);
}

// Player shows one case at a time, at one of its frames.
class Player {
  constructor(source) {
    Object.assign(this, source, { plots: [], timer: null });
    byId("back").onclick = () => this.seek(this.frame - 1);
    byId("forward").onclick = () => this.seek(this.frame + 1);
    byId("play").onclick = () => this.toggle();
    byId("frame").oninput = ({ target }) => this.seek(target.valueAsNumber);
    byId("cases").onkeydown = (event) => this.press(event);
  }

  press(event) {
    if (!this.recording || event.target.matches("#search, #kind") || event.altKey || event.metaKey || event.ctrlKey) return;
    const frame = { ArrowLeft: this.frame - 1, ArrowRight: this.frame + 1, Home: 0, End: Infinity }[event.key];
    if (frame !== undefined) this.seek(frame);
    else if (event.key === " " && !event.target.matches("button, summary")) this.toggle();
    else return;
    event.preventDefault();
  }

  open(index) {
    const { group, signature, command, step, episode, seen, stderr } = this.cases[index];
    this.failure = this.groups[group];
    byId("case-title").textContent = signature ? `${this.failure}: ${signature}` : this.failure;
    const span = spanAt(data.charts?.[0], step);
    byId("case-facts").textContent = `Found at step ${number(step)} of the run, in episode ${number(episode)}${span ? `, ${span.name}` : ""}; seen ${times(seen)}.`;
    byId("replay").querySelector("code").textContent = command;
    byId("stderr").hidden = !stderr;
    byId("stderr").querySelector("pre").textContent = stderr ?? "";
    this.pause();
    this.recording = this.recordings[index];
    byId("recording").hidden = !this.recording;
    byId("no-recording").hidden = !!this.recording;
    if (!this.recording) return;
    this.last = byId("frame").max = this.recording.steps.length - 1;
    this.addLegend();
    this.addSignals();
    this.seek(this.last);
  }

  shapesOf(picture) {
    return picture.map((index) => this.shapes[index]).filter(Boolean);
  }

  addLegend() {
    const { pictures = [] } = this.recording;
    const named = new Map(this.shapesOf(pictures.flat()).filter((shape) => shape.name && samples[shape.kind]).map((shape) => [shape.name, shape]));
    byId("scene").hidden = !pictures.length;
    byId("legend").replaceChildren(...[...named].map(([name, shape]) => html("li", {}, paint([{ ...shape, at: samples[shape.kind] }], [1, 1]), name)));
  }

  addSignals() {
    const { steps, signals = [], pictures, hidden } = this.recording;
    for (const { plot } of this.plots) plot?.observer.disconnect();
    byId("signals").replaceChildren();
    this.plots = signals.filter(({ values }) => pictures || values.length > 1).map(({ name, role, values }) => {
      const acts = role === "action" || role === "choice", value = html("span"), title = this.names[name];
      const label = html("span", {}, html("b", {}, title), role === "margin" ? " (fails at 0)" : acts ? " (tester)" : "");
      const holder = byId("signals").appendChild(html("div", { class: "signal" }, html("p", {}, label, value)));
      // Beside a drawing, most fields need no more than their values.
      if (pictures && !role) return { value, values };
      const lines = [{ x: steps, y: values, colour: acts ? 3 : role ? 4 : 0 }];
      const plot = new Plot(holder, { title, lines, stairs: acts, nominal: role === "choice", margin: role === "margin", floating: role !== "margin" }, pictures ? 140 : 104);
      plot.root.onpointerdown = plot.root.onpointermove = (event) => event.buttons && this.seek(indexAt(lines[0], plot.stepAt(event)));
      return { plot, value, role, values, title };
    });
    const still = signals.filter(({ values }) => !pictures && values.length === 1).map(({ name, values }) => `${this.names[name]} = ${number(values[0], 6)}`);
    byId("signals").hidden = !this.plots.length;
    byId("constants").textContent = [
      still.length && `Throughout: ${still.join(", ")}.`,
      hidden && `Not shown: ${count(hidden, "more field")}.`,
      steps.at(-1) > this.last && `This page holds ${number(this.last)} of the ${number(steps.at(-1))} steps.`,
    ].filter(Boolean).join(" ");
  }

  show(frame) {
    const { steps, actions, pictures, size } = this.recording;
    this.frame = frame = byId("frame").value = Math.min(Math.max(frame, 0), this.last);
    const pushes = this.plots.filter(({ role }) => role === "action").map(({ title, values }) => `${title} = ${number(values[frame])}`);
    const action = actions ? this.names[actions[frame]] : pushes.join(", ");
    const position = frame ? `Step ${number(steps[frame])} of ${number(steps.at(-1))}` : "Start";
    byId("frame").ariaValueText = position;
    byId("caption").replaceChildren(html("b", {}, position), frame ? ` · the tester plays ${action}` : "");
    if (frame === this.last) byId("caption").append(" · ", html("strong", {}, this.failure));
    if (pictures) byId("picture").replaceChildren(fill(paint(this.shapesOf(pictures[frame]), size), { role: "img", "aria-label": position }, []));
    for (const { plot, value, role, values } of this.plots) {
      plot?.point(steps[frame]);
      value.textContent = role === "choice" ? action : number(values[Math.min(frame, values.length - 1)], 6);
    }
  }

  seek(frame) {
    this.pause();
    this.show(frame);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    byId("play").textContent = "Play";
    byId("caption").ariaLive = "polite";
  }

  toggle() {
    if (this.timer) return this.pause();
    if (this.frame === this.last) this.show(0);
    byId("play").textContent = "Pause";
    byId("caption").ariaLive = "off";
    const advance = () => (this.frame + 1 < this.last ? this.show(this.frame + 1) : this.seek(this.last));
    this.timer = setInterval(advance, Math.min(700, Math.max(40, 6000 / this.last)));
  }
}

// addChooser lists the cases, riskiest kind first and then as they were found.
function addChooser(player) {
  const { cases, groups } = player, list = byId("list"), kind = byId("kind"), search = byId("search");
  const rows = cases.map(({ group, signature, length, seen, step }, index) => {
    const input = html("input", { type: "radio", name: "case" });
    input.onchange = () => player.open(index);
    const facts = [signature && groups.length > 1 && groups[group], length && count(length, "step"), `seen ${times(seen)}`].filter(Boolean).join(" · ");
    return { group, step, input, words: `${groups[group]} ${signature}`.toLowerCase(), label: html("label", {}, input, signature || groups[group], html("small", {}, facts)) };
  }).sort((a, b) => a.group - b.group || a.step - b.step);
  list.append(...rows.map(({ label }) => label));
  kind.append(...groups.map((name, group) => html("option", { value: group }, name)));
  kind.hidden = groups.length === 1;
  const filter = () => {
    const shown = rows.filter((row) => !(row.label.hidden = (kind.value !== "" && row.group !== +kind.value) || !row.words.includes(search.value.toLowerCase())));
    byId("matches").textContent = `${shown.length < rows.length ? `${number(shown.length)} of ` : ""}${count(rows.length, "case")} · ↑ ↓ choose, ← → step`;
    if (shown.length && !shown.some(({ input }) => input.checked)) shown[0].input.click();
  };
  kind.onchange = search.oninput = filter;
  for (const link of document.querySelectorAll("[data-group]")) {
    link.onclick = () => {
      [kind.value, search.value] = [link.dataset.group - 1, ""];
      filter();
    };
  }
  filter();
}

if (data.player?.cases) addChooser(new Player(data.player));
