"use strict";
const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
root.classList.add("with-script");

byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
});

// Filter and search. NFKC turns typeset italic letters back into plain ones.
const plain = (text) => text.normalize("NFKC").toLowerCase();
const entries = all("#steps .entry");
const texts = new Map();

function ownText(entry) {
  if (!texts.has(entry)) {
    const own = entry.querySelectorAll(".head, .formula, .names, .note, summary, code, dd:not(:has(a))");
    texts.set(entry, plain([...own].map((part) => part.textContent).join(" ")));
  }
  return texts.get(entry);
}

function applyFilter() {
  const kind = byId("filter").value;
  const words = plain(byId("search").value).split(/\s+/).filter(Boolean);
  for (const entry of entries) {
    const isKind = !kind || entry.dataset.kinds.split(" ").includes(kind);
    entry.hidden = !(isKind && words.every((word) => ownText(entry).includes(word)));
  }
  for (const part of all(".part")) part.hidden = !part.querySelector(".entry:not([hidden])");
  const shown = entries.filter((entry) => !entry.hidden).length;
  byId("count").value = shown ? `${shown} of ${entries.length} shown` : "Nothing matches";
}

for (const control of [byId("filter"), byId("search")]) {
  control.addEventListener("input", () => {
    applyFilter();
    const first = document.querySelector(".part:not([hidden])");
    if (first && first.getBoundingClientRect().top < 0) first.scrollIntoView();
  });
}

function onToggle(id, act) {
  byId(id)?.addEventListener("click", ({ target }) => {
    const pressed = target.getAttribute("aria-pressed") !== "true";
    target.setAttribute("aria-pressed", pressed);
    act(pressed);
  });
}

onToggle("expand", (open) => {
  for (const details of all("#steps details")) details.open = open;
});

// Values in place of names, for comparing a formula with the source. Only constants that are set as words are
// replaced: they have a multiplication dot on each side, so a number there cannot be misread.
function mathElement(tag, ...children) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  element.append(...children);
  return element;
}

function valueElement(text, isBase) {
  const [top, bottom] = text.replace("-", "−").split("/").map((digits) => mathElement("mn", digits));
  const number = bottom ? mathElement("mfrac", top, bottom) : top;
  const needsBrackets = text.startsWith("-") || (bottom && isBase);
  const value = mathElement("mrow", ...(needsBrackets ? [mathElement("mo", "("), number, mathElement("mo", ")")] : [number]));
  value.classList.add("value");
  return value;
}

let swapped = [];
onToggle("values", (wanted) => {
  for (const [word, value] of swapped) value.replaceWith(word);
  swapped = [];
  if (!wanted) return;
  const values = new Map(all("[data-constant]").map(({ dataset }) => [dataset.constant, dataset.value]));
  for (const word of all("#steps mi")) {
    const name = word.textContent;
    const isSubscript = word.parentElement.matches(":is(msub, msubsup) > :nth-child(2)");
    if (name.length < 2 || !values.has(name) || isSubscript) continue;
    const value = valueElement(values.get(name), word.parentElement.matches("msup > :first-child"));
    word.replaceWith(value);
    swapped.push([word, value]);
  }
});

// A link to a step shows it even where the filter hid it.
function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!target?.matches(".entry, .part")) return;
  if (target.hidden) {
    byId("filter").value = byId("search").value = "";
    applyFilter();
  }
  target.querySelector(":scope > details")?.setAttribute("open", "");
  target.scrollIntoView();
}

addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => {
  const hash = event.target.closest("a")?.getAttribute("href");
  if (hash === location.hash && !event.defaultPrevented) reveal(hash);
});

// The graph.
function choose(node) {
  const name = node?.dataset.step;
  const lit = new Set(node ? [name, ...node.dataset.beneath.split(" ")] : []);
  for (const other of all(".node")) {
    other.classList.toggle("faded", Boolean(node) && !lit.has(other.dataset.step));
    other.classList.toggle("chosen", other === node);
  }
  for (const edge of all(".edge")) {
    edge.classList.toggle("lit", lit.has(edge.dataset.user));
    edge.classList.toggle("faded", Boolean(node) && !lit.has(edge.dataset.user));
  }
  for (const card of all("#chosen > .card")) card.hidden = card.dataset.step !== name;
}

for (const node of all(".node")) {
  node.addEventListener("click", (event) => {
    event.preventDefault();
    choose(node.classList.contains("chosen") ? null : node);
  });
}
for (const button of all("#chosen button")) button.addEventListener("click", () => choose(null));
addEventListener("keydown", (event) => event.key === "Escape" && choose(null));

// Paper has no way to unfold anything, so all but the auxiliary steps are printed in full.
let folded = [];
addEventListener("beforeprint", () => {
  folded = all(":not(.minor) > details:not([open])");
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});

applyFilter();
reveal(location.hash);
