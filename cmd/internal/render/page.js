"use strict";
const main = document.querySelector("main");
const search = document.getElementById("search");
const entries = [...main.children];
const parentOf = (entry) => document.getElementById("e" + entry.dataset.parent);
const links = new Map([...document.querySelectorAll("nav a")].map((a) => [document.getElementById(a.hash.slice(1)), a]));

function wayTo(entry) {
  const way = new Set();
  for (; entry; entry = parentOf(entry)) way.add(entry);
  return way;
}

const active = wayTo(document.getElementById("e" + main.dataset.head));
const next = new Map(); // the child that carries each entry's branch on
for (const entry of entries) if (!active.has(next.get(parentOf(entry)))) next.set(parentOf(entry), entry);

function showBranchOf(entry) {
  if (!entry.hidden) return;
  while (next.has(entry) && entry.id !== "e" + main.dataset.head) entry = next.get(entry);
  show(wayTo(entry));
}

function show(way) {
  for (const entry of entries) entry.hidden = !way.has(entry);
  for (const [entry, link] of links) link.classList.toggle("shown", way.has(entry));
}

function choose(entry) {
  if (entry?.parentNode !== main) return;
  showBranchOf(entry);
  for (const [other, link] of links) link.classList.toggle("chosen", other === entry);
  entry.scrollIntoView();
}

let hits = [];
let current = -1;

function find() {
  hits = [];
  current = -1;
  for (const link of links.values()) link.classList.remove("hit");
  const pattern = new RegExp(search.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (search.value && hits.length < 5000 && texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentNode.closest("summary, h2")) continue;
    for (const match of text.data.matchAll(pattern)) {
      const range = new Range();
      range.setStart(text, match.index);
      range.setEnd(text, match.index + match[0].length);
      hits.push(range);
      let entry = text.parentNode.closest("article");
      while (entry && !links.has(entry)) entry = parentOf(entry);
      links.get(entry)?.classList.add("hit");
    }
  }
  CSS.highlights?.set("all", new Highlight(...hits));
  step(1);
}

function step(by) {
  CSS.highlights?.delete("current");
  if (hits.length > 0) {
    current = (current + by + hits.length) % hits.length;
    const holder = hits[current].startContainer.parentNode;
    showBranchOf(holder.closest("article"));
    holder.closest("details")?.setAttribute("open", "");
    main.scrollTop += hits[current].getBoundingClientRect().top - innerHeight / 2;
    CSS.highlights?.set("current", new Highlight(hits[current]));
  }
  document.getElementById("found").textContent = search.value && (hits.length ? `${current + 1} of ${hits.length}` : "no match");
}

for (const [entry, link] of links) link.addEventListener("click", () => choose(entry));
search.addEventListener("input", find);
search.addEventListener("keydown", (event) => event.key === "Enter" && step(event.shiftKey ? -1 : 1));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});
show(active);
choose(document.getElementById(location.hash.slice(1)));
