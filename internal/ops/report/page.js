"use strict";
// The page reads well without this script, which adds the search and opens feeds for links and for printing.
const feeds = [...document.querySelectorAll(".feed")];
const [find, urgent, found] = ["find", "urgent", "found"].map(id => document.getElementById(id));
const fewFeeds = 3, mostMarked = 20;
let haystacks;

function filter() {
  haystacks ??= feeds.map(feed => [...feed.querySelectorAll("h2, .name, pre")].map(e => e.textContent).join("\n").toLowerCase());
  const wanted = find.value.trim().toLowerCase();
  feeds.forEach((feed, i) => {
    feed.hidden = !haystacks[i].includes(wanted) || urgent.checked && !feed.classList.contains("urgent");
  });
  const shown = feeds.filter(feed => !feed.hidden);
  found.value = shown.length < feeds.length ? `${shown.length} of ${feeds.length} feeds` : "";
  document.querySelectorAll("mark").forEach(mark => mark.remove());
  for (const feed of wanted ? shown : []) {
    feed.open ||= shown.length <= fewFeeds;
    feed.querySelectorAll("pre").forEach(list => markMatches(list, wanted));
  }
}

// markMatches brings values out of a folded list, the shortest first, so that an exact match is among them.
function markMatches(list, wanted) {
  const matches = list.textContent.split("\n").filter(value => value.toLowerCase().includes(wanted)).sort((a, b) => a.length - b.length);
  if (matches.length > 0) {
    const mark = document.createElement("mark");
    mark.textContent = matches.slice(0, mostMarked).join(", ") + (matches.length > mostMarked ? ", …" : "");
    list.parentElement.after(mark);
  }
}

function openLinked() {
  const feed = document.querySelector(".feed:target");
  if (feed) feed.open = true;
}

find.addEventListener("input", filter);
urgent.addEventListener("change", filter);
addEventListener("load", openLinked);
addEventListener("hashchange", openLinked);
addEventListener("beforeprint", () => feeds.forEach(feed => { feed.open = true; }));
document.querySelector("search").hidden = false;
