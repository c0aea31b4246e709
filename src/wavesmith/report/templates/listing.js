// Building blocks: elements, and a list that holds only the rows in view.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

// Strings among the children become text nodes, so they are never read as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function link(text, data, className = "") {
  const made = element("button", `ref ${className}`.trim(), text);
  Object.assign(made.dataset, data);
  return made;
}

function groupBy(length, keysOf) {
  const groups = new Map();
  for (let index = 0; index < length; index++) {
    for (const key of keysOf(index)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(index);
    }
  }
  return groups;
}

const SPARE_ROWS = 10;
const MOST_COLUMNS = 600; // an initializer in IR can be a line of megabytes

function shortened(text) {
  return text.length > MOST_COLUMNS ? text.slice(0, MOST_COLUMNS) + " …" : text;
}

class Listing {
  constructor(box, onPick, rowHeight = 18) {
    Object.assign(this, { box, rowHeight, length: 0, onDraw: () => {} });
    this.spacer = element("div");
    this.rows = element("div", "rows");
    box.append(this.spacer, this.rows);
    box.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(box);
    box.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      if (row && getSelection().isCollapsed) onPick(Number(row.dataset.index));
    });
  }

  show(length, makeRow) {
    Object.assign(this, { length, makeRow });
    this.spacer.style.height = `${length * this.rowHeight}px`;
    this.box.scrollTop = 0;
    this.draw();
  }

  inView() {
    const first = Math.floor(this.box.scrollTop / this.rowHeight);
    return [first, Math.min(this.length, first + Math.ceil(this.box.clientHeight / this.rowHeight))];
  }

  draw() {
    const [first, end] = this.inView();
    const start = Math.max(0, first - SPARE_ROWS);
    const rows = [];
    for (let index = start; index < Math.min(this.length, end + SPARE_ROWS); index++) {
      rows.push(this.makeRow(index));
      rows.at(-1).dataset.index = index;
    }
    this.rows.style.top = `${start * this.rowHeight}px`;
    this.rows.replaceChildren(...rows);
    this.onDraw();
  }

  reveal(index) {
    const [first, end] = this.inView();
    if (index !== undefined && (index < first || index >= end - 1)) {
      this.box.scrollTop = index * this.rowHeight - this.box.clientHeight / 2;
    }
    this.draw();
  }
}
