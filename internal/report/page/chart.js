"use strict";
// Text from the data only ever enters the page as a text node or an attribute's value.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const times = (n) => (n === 1 ? "once" : count(n, "time"));

function number(value, digits = 4) {
  if (value === null) return "–";
  if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e15)) return value.toExponential(2);
  return value.toLocaleString("en", Math.abs(value) >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits });
}

// ticks returns at most about `wanted` round values from low to high.
function ticks(low, high, wanted, whole) {
  const rough = (high - low) / wanted, unit = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(whole ? 1 : 0, unit * [1, 2, 5, 10].find((m) => m * unit >= rough * 0.999));
  const first = Math.ceil(low / step - 1e-9), last = Math.floor(high / step + 1e-9);
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step + 0);
}

// indexAt finds the point of a line that stands for x.
function indexAt(line, x, stairs) {
  if (stairs) return Math.max(0, line.x.findLastIndex((at) => at <= x));
  return line.x.reduce((best, at, i) => (Math.abs(at - x) < Math.abs(line.x[best] - x) ? i : best), 0);
}

const spanAt = (chart, step) => chart?.spans?.find(({ from, to }) => from < step && step <= to);

// Plot draws lines with their bands, as wide as its holder is at the moment.
class Plot {
  constructor(holder, chart, height) {
    Object.assign(this, { chart, height, at: null, lines: chart.lines.filter((line) => line.x.length) });
    this.last = Math.max(1, ...this.lines.map((line) => line.x.at(-1)));
    this.image = svg("svg", { height, role: "img", "aria-label": chart.title });
    this.root = holder.appendChild(html("div", { class: "chart" }, this.image));
    this.observer = new ResizeObserver(() => this.draw());
    this.observer.observe(this.root);
  }

  format(value, digits) {
    return this.chart.percent && value !== null ? `${number(100 * value, 3)}%` : number(value, digits);
  }

  // stepAt turns a pointer's position into a step.
  stepAt(event) {
    const share = (event.clientX - this.image.getBoundingClientRect().left - this.x(0)) / (this.x(this.last) - this.x(0));
    return Math.min(1, Math.max(0, share)) * this.last;
  }

  draw() {
    const { chart, height } = this, width = Math.max(this.root.clientWidth, 160);
    const values = this.lines.flatMap((line) => [line.y, line.low ?? [], line.high ?? []].flat()).filter((v) => v !== null);
    if (!chart.floating || !values.length) values.push(0);
    let low = Math.min(...values), high = Math.max(...values);
    if (!(high - low > 1e-9 * Math.abs(high))) high = low + Math.max(1, Math.abs(low) / 10);
    const levels = chart.nominal ? [] : ticks(low, high, height > 150 ? 6 : 4, !chart.percent && values.every(Number.isInteger));
    const labels = levels.map((level) => this.format(level, 7));
    const left = Math.max(chart.floating === undefined ? 0 : 38, 8 + 6.5 * Math.max(...labels.map((label) => label.length)));
    const top = 10, bottom = height - 22, right = width - 6;
    this.x = (step) => left + ((right - left) * step) / this.last;
    this.y = (value) => bottom - ((bottom - top) * (value - low)) / (high - low);
    const steps = ticks(0, this.last, Math.max(4, width / 60), true).filter((step) => step <= this.last);
    const short = (step) => step.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 });
    this.cursor = svg("g");
    this.image.replaceChildren(
      ...(chart.spans ?? []).filter((_, i) => i % 2).map((span) => svg("rect", { class: "span", x: this.x(span.from), y: top, width: this.x(span.to) - this.x(span.from), height: bottom - top })),
      ...levels.flatMap((level, i) => [
        svg("line", { class: chart.margin && level === 0 ? "zero" : "rule-line", x1: left, x2: right, y1: this.y(level), y2: this.y(level) }),
        svg("text", { x: left - 6, y: this.y(level) + 4, "text-anchor": "end" }, labels[i]),
      ]),
      ...steps.map((step) => svg("text", { x: this.x(step), y: height - 6, "text-anchor": this.x(step) > right - 12 ? "end" : "middle" }, step ? short(step) : chart.unit ? "0" : "step 0")),
      ...this.lines.filter((line) => line.low).map((line) => this.band(line)),
      ...this.lines.toReversed().map((line) => this.curve(line)),
      this.cursor,
    );
    this.point(this.at);
  }

  corners(line, values) {
    const points = line.x.map((x, i) => [x, values[i]]).filter(([, y]) => y !== null);
    return points.flatMap(([x, y], i) => (this.chart.stairs && i ? [[x, points[i - 1][1]], [x, y]] : [[x, y]]))
      .map(([x, y]) => `${this.x(x).toFixed(1)},${this.y(y).toFixed(1)}`);
  }

  curve(line) {
    const corners = this.corners(line, line.y);
    // A point twice over is drawn as a dot, where once would not be drawn.
    return svg("polyline", { class: `curve colour${line.colour}`, points: [...corners.slice(0, 1), ...corners].join(" ") });
  }

  band(line) {
    const points = [...this.corners(line, line.low), ...this.corners(line, line.high).reverse()];
    return svg("polygon", { class: `band colour${line.colour}`, points: points.join(" ") });
  }

  // point marks a step, or none for null.
  point(step) {
    this.at = step;
    if (!this.cursor) return;
    this.cursor.replaceChildren();
    if (step === null) return;
    this.cursor.append(svg("line", { class: "cursor", x1: this.x(step), x2: this.x(step), y1: 10, y2: this.height - 22 }));
    for (const line of this.lines) {
      const value = line.y[indexAt(line, step, this.chart.stairs)];
      if (value !== null) this.cursor.append(svg("circle", { class: `colour${line.colour}`, cx: this.x(step), cy: this.y(value), r: 4 }));
    }
  }
}

// addChart draws a curve whose values can be read with the pointer or the arrow keys.
function addChart(holder, chart) {
  const plot = new Plot(holder, chart, chart.lines.length > 2 ? 260 : 200);
  const readout = plot.root.appendChild(html("div", { class: "readout", role: "status", hidden: "" }));
  const stops = { x: [...new Set(plot.lines.flatMap((line) => line.x))].sort((a, b) => a - b) };
  const key = (line, ...more) => html("li", { class: `key colour${line.colour}` }, line.name, ...more);
  if (chart.lines.length > 1) holder.append(html("ul", { class: "legend" }, ...chart.lines.map((line) => key(line))));
  const show = (step) => {
    plot.point(step);
    readout.hidden = step === null;
    if (step === null) return;
    const values = plot.lines.map((line) => {
      const i = indexAt(line, step, chart.stairs);
      const range = line.low?.[i] == null ? "" : ` (${plot.format(line.low[i], 3)} to ${plot.format(line.high[i], 3)})`;
      return key(line, " ", html("b", {}, plot.format(line.y[i], 3)), range);
    });
    const span = spanAt(chart, step);
    readout.replaceChildren(`${chart.unit ?? "step"} ${number(step)}`, span ? `, ${span.name}` : "", html("ul", { class: "legend" }, ...values));
    Object.assign(readout.style, step > plot.last / 2 ? { left: 0, right: "auto" } : { left: "auto", right: 0 });
  };
  plot.root.tabIndex = 0;
  plot.root.onpointermove = plot.root.onpointerdown = (event) => show(stops.x[indexAt(stops, plot.stepAt(event))]);
  plot.root.onpointerleave = plot.root.onblur = () => show(null);
  plot.root.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || !stops.x.length) return;
    event.preventDefault();
    show(stops.x.at(plot.at === null ? Math.min(by, 0) : (stops.x.indexOf(plot.at) + by) % stops.x.length));
  };
}

for (const holder of document.querySelectorAll("[data-chart]")) addChart(holder, data.charts[holder.dataset.chart]);

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".copy")) return;
  const command = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  } catch {
    getSelection().selectAllChildren(command);
  }
});

let dark = matchMedia("(prefers-color-scheme: dark)").matches;
byId("theme").hidden = false;
byId("theme").onclick = () => (document.documentElement.style.colorScheme = (dark = !dark) ? "dark" : "light");
