// Search, filter, and the address, which holds both and the step: #step-main&show=tested&find=gamma.
const entries = all("#steps .entry");
const [search, filter] = [byId("search"), byId("filter")];

const GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon phi chi psi omega".split(" ");
const SIGNS = { "≤": "<=", "≥": ">=", "≠": "!=", "·": "*", "×": "*", "√": " sqrt ", "∞": " oo ", "ℓ": " ell " };

// Words, numbers and signs with a space before each, however they were typed. Brackets count only around a label.
function tokens(text) {
  const plain = text
    .replace(/[≤≥≠·×√∞ℓ]/g, (sign) => SIGNS[sign])
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}|['’ʼ]s\b(?!\()/gu, "")
    .replace(/[α-ω]/g, (letter) => ` ${GREEK[letter.codePointAt(0) - 0x3b1]} `)
    .replace(/\b(?:var)?eps(?:ilon)?\b/g, "epsilon")
    .replace(/(?<![\p{L}\d'^)])\(\s*([a-z]?\.?\d[\d.]*[a-z]?)\s*\)/gu, "⟨$1⟩");
  return (plain.match(/\p{L}+|\d+(?:\.\d+)*|[<>=!]=?|[*/^+|⟨⟩]/gu) ?? []).map((token) => ` ${token}`).join("");
}

// Each must occur. A word may be the start of a longer one, but "Theorem 1" is one phrase, and is not "Theorem 12".
function phrases(query) {
  const terms = query
    .replace(/\b(?:eqn?|equation|display|formula)s?\.?\s*\(?([a-z]?\.?\d[\d.]*[a-z]?)\)?/gi, "($1)")
    .replace(/\bthm\b\.?/gi, "theorem")
    .match(/\p{L}{2,}\.?\s+(?:\p{L}\.)?\d\S*|\S+/gu);
  return (terms ?? []).map(tokens).filter(Boolean).map((phrase) => (/\d$/.test(phrase) ? `${phrase} ` : phrase));
}

const texts = new Map();
function textOf(entry) {
  if (!texts.has(entry)) texts.set(entry, `${tokens(entry.dataset.words)} `);
  return texts.get(entry);
}

function applyFilter() {
  const wanted = phrases(search.value);
  for (const entry of entries) {
    const isKind = !filter.value || entry.dataset.kinds.split(" ").includes(filter.value);
    entry.hidden = !(isKind && wanted.every((phrase) => textOf(entry).includes(phrase)));
  }
  for (const part of all(".part")) part.hidden = !part.querySelector(".entry:not([hidden])");
  const shown = entries.filter((entry) => !entry.hidden).length;
  byId("count").value = shown ? `${shown} of ${entries.length} shown` : "Nothing matches";
  const choice = [filter.value && filter.selectedOptions[0].text, wanted.length && `matching “${search.value}”`];
  for (const notice of all(".filtered")) {
    notice.hidden = shown === entries.length;
    notice.textContent = `Partial printout: only ${shown} of ${entries.length} definitions and steps (${choice.filter(Boolean).join(", ")}).`;
  }
}

function address(id) {
  const settings = new URLSearchParams(Object.entries({ show: filter.value, find: search.value }).filter(([, text]) => text));
  return `#${[id, String(settings)].filter(Boolean).join("&")}`;
}

// Each entry in the history also keeps what was unfolded and how far the page was scrolled.
const folds = all("details");
function remember(hash = location.href) {
  const open = folds.flatMap((fold, i) => (fold.open ? [i] : []));
  history.replaceState({ top: scrollY, open }, "", hash);
}

let isSearching = false; // whether the present entry in the history was made by the search box or the filter

// Make the page agree with the address and, if the reader has been here before, with what they left.
function arrive() {
  const settings = new URLSearchParams(location.hash.slice(1));
  const target = byId(location.hash.slice(1).split("&")[0]);
  const left = history.state;
  search.value = settings.get("find") ?? "";
  filter.value = settings.get("show") ?? "";
  filter.selectedIndex = Math.max(0, filter.selectedIndex);
  applyFilter();
  for (const entry of entries) entry.classList.toggle("current", entry === target);
  if (left) for (const [i, fold] of folds.entries()) fold.open = left.open.includes(i);
  else target?.querySelector(":scope > details")?.setAttribute("open", "");
  measure();
  if (left) scrollTo(0, left.top);
  else if (target) target.scrollIntoView();
  else if (search.value || filter.value) showMatches();
  else scrollTo(0, 0);
  isSearching = false;
  return target;
}

function showMatches() {
  (document.querySelector(".part:not([hidden])") ?? byId("steps")).scrollIntoView();
}

for (const [control, change] of [[search, "input"], [filter, "change"]]) {
  control.addEventListener(change, () => {
    if (!isSearching) {
      remember();
      history.pushState(null, "", address(""));
    }
    isSearching = true;
    applyFilter();
    measure();
    showMatches();
    remember(address(""));
  });
}

// A link keeps the search and the filter, unless they hide what it leads to.
addEventListener("click", (event) => {
  const id = event.target.closest("a[href^='#']")?.getAttribute("href").slice(1);
  if (id === undefined || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  remember();
  history.pushState(null, "", byId(id)?.hidden ? `#${id}` : address(id));
  const target = arrive();
  target?.setAttribute("tabindex", "-1");
  target?.focus({ preventScroll: true });
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus({ preventScroll: true });
  search.select();
});

history.scrollRestoration = "manual";
const rememberSoon = debounced(() => remember(), 100);
addEventListener("scroll", rememberSoon);
addEventListener("toggle", rememberSoon, true);
addEventListener("popstate", arrive);
// Only now has the font for mathematics given each formula its final size.
addEventListener("pageshow", () => {
  arrive();
  if (document.fonts.status === "loading") document.fonts.ready.then(arrive);
});
