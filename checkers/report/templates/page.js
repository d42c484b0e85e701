"use strict";
const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
root.classList.add("with-script");

// A browser may refuse a local file any storage. The theme then lasts as long as the page.
const THEME = "proofsteps-theme";
try {
  if (localStorage[THEME]) root.dataset.theme = localStorage[THEME];
} catch {}
byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  try {
    localStorage[THEME] = root.dataset.theme;
  } catch {}
});

// What the style sheet cannot know: how much the bar covers, and which formulas and tables are cut off.
function measure() {
  root.style.setProperty("--bar-height", `${byId("tools").offsetHeight}px`);
  const parts = all(".formula, .scroll").map((part) => [part, part.scrollWidth > part.clientWidth + 1]);
  for (const [part, isTooWide] of parts) part.classList.toggle("too-wide", isTooWide);
}

function debounced(act, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, milliseconds);
  };
}

addEventListener("resize", measure);
addEventListener("toggle", debounced(measure, 0), true);
// Browsers count a control under the bar as being in view.
addEventListener("focusin", ({ target }) => {
  const isCovered = target.getBoundingClientRect().top < byId("tools").getBoundingClientRect().bottom;
  if (isCovered && target.matches("main :focus-visible")) target.scrollIntoView();
});

function onToggle(id, act) {
  byId(id)?.addEventListener("click", ({ target }) => {
    const pressed = target.getAttribute("aria-pressed") !== "true";
    target.setAttribute("aria-pressed", pressed);
    act(pressed);
    measure();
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
  for (const entry of all("#steps .entry")) {
    // A cited fact may have a letter of its own that is spelt like a constant.
    const values = new Map([...entry.querySelectorAll("[data-constant]")].map(({ dataset }) => [dataset.constant, dataset.value]));
    for (const word of entry.querySelectorAll("mi")) {
      const name = word.textContent;
      const isSubscript = word.parentElement.matches(":is(msub, msubsup) > :nth-child(2)");
      if (name.length < 2 || !values.has(name) || isSubscript) continue;
      const value = valueElement(values.get(name), word.parentElement.matches("msup > :first-child"));
      word.replaceWith(value);
      swapped.push([word, value]);
    }
  }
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
