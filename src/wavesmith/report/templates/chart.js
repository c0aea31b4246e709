// Live registers along the code, under the occupancy steps. It is also the listing's map.

const MARGIN = { left: 34, right: 112, top: 8, bottom: 30 };
const LABEL_HEIGHT = 13;

// The largest value in each of `columns` equal parts, so that no peak falls between two pixels.
function maxima(values, columns) {
  const found = new Array(columns).fill(0);
  for (let column = 0; column < columns; column++) {
    const start = Math.floor((column * values.length) / columns);
    const end = Math.max(start + 1, Math.floor(((column + 1) * values.length) / columns));
    for (let at = start; at < end; at++) found[column] = Math.max(found[column], values[at]);
  }
  return found;
}

const vectorTotals = (view) => view.pressure.vgprs.map((n, at) => n + view.pressure.agprs[at]);

class Chart {
  constructor(canvas, onPick) {
    this.canvas = canvas;
    this.background = document.createElement("canvas");
    new ResizeObserver(() => this.paint()).observe(canvas);
    canvas.addEventListener("click", (event) => {
      const length = this.view.texts.length;
      const at = Math.floor(((event.offsetX - MARGIN.left) / this.width) * length);
      onPick(Math.max(0, Math.min(length - 1, at)));
    });
  }

  show(view, other) {
    Object.assign(this, { view, other, range: [0, 0], selected: undefined });
    const series = [["vector", "VGPRs"], ["scalar", "SGPRs"], ["branch", "loops"]];
    if (view.pressure.agprs.some(Boolean)) series.splice(1, 0, ["matrix", "AGPRs, on top"]);
    if (view.stalls) series.push(["bad", "stalls"]);
    if (other) series.push(["memory", "the other's vector registers, stretched to fit"]);
    const keys = series.map(([kind, name]) => element("span", "", element("i", kind), name));
    byId("chart-legend").replaceChildren(...keys);
    this.paint();
  }

  // A canvas cannot resolve light-dark(), so an element does that.
  color(name) {
    this.canvas.style.color = `var(--${name})`;
    return getComputedStyle(this.canvas).color;
  }

  x(at) {
    return MARGIN.left + (at / this.view.texts.length) * this.width;
  }

  y(registers) {
    return MARGIN.top + this.height * (1 - Math.min(1, registers / this.top));
  }

  paint() {
    const { canvas, background, view, other } = this;
    this.width = Math.max(1, canvas.clientWidth - MARGIN.left - MARGIN.right);
    this.height = canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    canvas.width = background.width = Math.max(1, canvas.clientWidth * devicePixelRatio);
    canvas.height = background.height = Math.max(1, canvas.clientHeight * devicePixelRatio);
    const pen = background.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const totals = maxima(vectorTotals(view), this.width);
    const others = other ? maxima(vectorTotals(other), this.width) : [];
    const scalars = maxima(view.pressure.sgprs, this.width);
    const highest = Math.max(view.launch?.total_vgprs ?? 1, ...totals, ...others, ...scalars);
    const steps = view.launch?.steps ?? [{ registers: highest }];
    this.top = steps.find((step) => step.registers >= highest)?.registers ?? highest;
    const vgprs = maxima(view.pressure.vgprs, this.width);
    this.area(pen, vgprs, totals, "matrix");
    this.area(pen, vgprs.map(() => 0), vgprs, "vector");
    this.curve(pen, scalars, "scalar");
    this.curve(pen, others, "memory");
    this.steps(pen, steps.filter((step) => step.registers <= this.top).reverse());
    this.strips(pen);
    this.mark(this.range, this.selected);
  }

  area(pen, lows, highs, color) {
    pen.fillStyle = this.color(color);
    pen.globalAlpha = 0.55;
    highs.forEach((high, column) => {
      pen.fillRect(MARGIN.left + column, this.y(high), 1, this.y(lows[column]) - this.y(high));
    });
    pen.globalAlpha = 1;
  }

  curve(pen, values, color) {
    pen.strokeStyle = this.color(color);
    pen.lineWidth = 1.5;
    pen.beginPath();
    values.forEach((value, column) => pen.lineTo(MARGIN.left + column, this.y(value)));
    pen.stroke();
  }

  steps(pen, steps) {
    pen.strokeStyle = pen.fillStyle = this.color("dim");
    pen.lineWidth = 0.5;
    pen.setLineDash([4, 4]);
    let last = -Infinity;
    for (const { registers, waves } of steps) {
      const y = Math.round(this.y(registers)) + 0.5;
      if (y - last < LABEL_HEIGHT) continue;
      last = y;
      pen.beginPath();
      pen.moveTo(MARGIN.left, y);
      pen.lineTo(MARGIN.left + this.width, y);
      pen.stroke();
      pen.textAlign = "right";
      pen.fillText(registers, MARGIN.left - 6, y);
      pen.textAlign = "left";
      const label = waves === 1 ? "1 wave fits below" : `${waves} waves fit below`;
      if (waves) pen.fillText(label, MARGIN.left + this.width + 8, y);
    }
  }

  // Under the axis: the loops, deeper ones darker, and where a run spent its cycles.
  strips(pen) {
    const base = this.y(0);
    pen.fillStyle = this.color("branch");
    maxima(this.view.depths, this.width).forEach((depth, column) => {
      pen.globalAlpha = depth ? Math.min(1, 0.2 + 0.25 * depth) : 0.06;
      pen.fillRect(MARGIN.left + column, base + 3, 1, 5);
    });
    pen.globalAlpha = 1;
    if (!this.view.stalls) return;
    const cycles = maxima(this.view.stalls.cycles, this.width);
    const most = Math.max(1, ...cycles);
    pen.fillStyle = this.color("bad");
    cycles.forEach((each, column) => pen.fillRect(MARGIN.left + column, base + 10, 1, (20 * each) / most));
  }

  // The instructions that the listing shows, and the selected one.
  mark(range, selected) {
    Object.assign(this, { range, selected });
    const pen = this.canvas.getContext("2d");
    pen.reset();
    pen.drawImage(this.background, 0, 0);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = this.color("text");
    if (selected !== undefined) pen.fillRect(this.x(selected + 0.5), MARGIN.top, 1, this.height);
    pen.globalAlpha = 0.1;
    pen.fillRect(this.x(range[0]), MARGIN.top, Math.max(3, this.x(range[1]) - this.x(range[0])), this.height);
  }
}
