"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// A cell such as "1,076 (0.001%)" or ">99.9%" sorts by its first number.
function numberIn(text) {
  const found = text.replaceAll(",", "").match(/-?\d+(\.\d+)?(e[-+]?\d+)?/);
  return found ? Number(found[0]) : -Infinity;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.style.textAlign === "right";
  const last = heading.getAttribute("aria-sort");
  const falling = last ? last === "ascending" : numeric;
  const words = new Intl.Collator(undefined, { numeric: true }).compare;
  const compare = numeric ? (a, b) => numberIn(a) - numberIn(b) || 0 : words;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  all("th", heading.parentNode).forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
  body.append(...[...body.rows].sort((a, b) => (falling ? -1 : 1) * compare(text(a), text(b))));
}

function makeSortable(heading) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.onclick = () => sortBy(heading);
  heading.append(button);
}

function filter(block, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = all("tbody tr", block);
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
  const left = rows.filter((row) => !row.hidden).length;
  block.querySelector("output").value = words.length ? `${left} of ${rows.length} rows match.` : "";
}

function showUnit(section, unit) {
  const other = (element) => Boolean(unit) && element.dataset.unit !== unit;
  all("g[data-unit]", section).forEach((mark) => (mark.style.opacity = other(mark) ? 0.12 : ""));
  const units = all(".units input", section).map((box) => box.value).filter(Boolean);
  for (const table of all("table", section)) {
    const names = all("th", table).map((heading) => heading.textContent.toLowerCase());
    if (!units.every((one) => names.includes(one))) continue;
    for (const row of table.rows) {
      units.forEach((one) => (row.cells[names.indexOf(one)].hidden = Boolean(unit) && one !== unit));
    }
  }
}

// White for a gene that is off, and full yellow at its highest level.
function shade(share) {
  if (!share) return "white";
  return `rgb(${[240, 228, 66].map((full) => Math.round(255 + (full - 255) * share)).join(", ")})`;
}

function startStepper(panel) {
  const { genes, highest, attractors, first } = JSON.parse(panel.querySelector("script").textContent);
  const [choice, output, play] = ["select", "output", "[data-play]"].map((s) => panel.querySelector(s));
  const boxes = all("g[data-gene] path", panel.closest("figure"));
  const fills = boxes.map((box) => box.style.fill);
  let step = 0;
  let timer = null;

  function show() {
    const attractor = attractors[choice.value];
    const state = attractor?.states[step];
    boxes.forEach((box, at) => {
      const gene = box.parentNode.dataset.gene;
      box.style.fill = state ? shade(state[gene] / highest[gene]) : fills[at];
    });
    if (!state) return (output.value = "");
    const named = genes.map((gene, at) => (highest[at] > 1 ? `${gene}=${state[at]}` : gene));
    const on = named.filter((_, at) => state[at] !== "0").join(", ") || "none";
    const paler = highest.some((level) => level > 1) ? " (paler below the highest level)" : "";
    const cut = attractor.length > attractor.states.length ? ` (the first ${attractor.states.length} are here)` : "";
    output.value = `Step ${step + 1} of ${attractor.length}${cut}. On, in yellow${paler}: ${on}.`;
  }

  function move(by) {
    if (!choice.value) [choice.value, step, by] = [first, 0, 0];
    const steps = attractors[choice.value].states.length;
    step = (step + by + steps) % steps;
    show();
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(() => move(1), 700) : null;
    play.setAttribute("aria-pressed", playing);
    play.textContent = playing ? "Pause" : "Play";
    if (playing) move(1);
  }

  choice.onchange = () => {
    step = 0;
    setPlaying(false);
    show();
  };
  all("[data-move]", panel).forEach((button) => (button.onclick = () => move(Number(button.dataset.move))));
  play.onclick = () => setPlaying(timer === null);
}

// The figure is saved as it stands, with the chosen step or unit.
async function save(figure, format) {
  const markup = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  let blob = new Blob([markup], { type: "image/svg+xml" });
  if (format === "png") {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
    await image.decode();
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [image.width, image.height].map((px) => Math.round((px * 300) / 96));
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    blob = await new Promise((done) => canvas.toBlob(done));
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${figure.dataset.name}.${format}`;
  link.click();
}

all("th:not(:empty)").forEach(makeSortable);
all(".table input").forEach((box) => (box.oninput = () => filter(box.closest(".table"), box.value)));
all(".units input").forEach((box) => (box.onchange = () => showUnit(box.closest("section"), box.value)));
all("[data-save]").forEach((button) => (button.onclick = () => save(button.closest("figure"), button.dataset.save)));
all("#stepper").forEach(startStepper);
