// The pages are whole without this. It adds live updates, the keyboard, the theme and the copy buttons.
"use strict";

const PULSE_MS = 1500;
const PENDING_MS = 300;
const STALE_MS = 10000; // Not all that a page shows is in the pulse.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

// A cookie is shared by all ports, and the port is new each time; local storage would forget the choice.
const chosen = document.cookie.match(/(?:^|; )nosayso-theme=(light|dark)/);
if (chosen) document.documentElement.dataset.theme = chosen[1];

const actions = {
  theme() {
    const root = document.documentElement.dataset;
    const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.theme = isDark ? "light" : "dark";
    document.cookie = `nosayso-theme=${root.theme}; path=/; max-age=31536000; samesite=strict`;
  },
  keys: () => one("#keys").showModal(),
  async copy(button) {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.classList.add("copied");
    setTimeout(() => button.classList.remove("copied"), 1500);
  },
};

addEventListener("click", ({ target }) => {
  const button = target.closest("[data-act]");
  if (button) actions[button.dataset.act](button);
  else if (!target.closest("a, summary") && getSelection().isCollapsed) target.closest("tr")?.querySelector("a.main")?.click();
});

// The keyboard

const current = () => document.activeElement.closest("[data-item]");

function move(by) {
  const items = all("[data-item]").filter((item) => item.checkVisibility());
  const next = current() ? items[items.indexOf(current()) + by] : items.find((item) => item.getBoundingClientRect().bottom > 0);
  if (next && next.tabIndex < 0) next.tabIndex = -1;
  next?.focus();
}

const keys = {
  j: () => move(1),
  k: () => move(-1),
  c: () => one("[data-act=copy]", current() ?? document)?.click(),
  t: actions.theme,
  "?": actions.keys,
  "/": () => (one("input[type=search]") ? one("input[type=search]").select() : location.assign("/runs#search")),
};

let lastKey = "";
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape" && target.matches("input")) target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select") || one("dialog[open]")) return;
  const link = lastKey === "g" && all("[data-go]").find((entry) => entry.dataset.go === key);
  lastKey = key;
  if (link) link.click();
  else if (key === "Enter" && target.matches("[data-item]:not(a, summary)")) (one("a.main", target) ?? one("a, summary", target))?.click();
  else if (Object.hasOwn(keys, key)) keys[key]();
  else return;
  event.preventDefault();
});

// Live updates. Only the nodes that differ are touched, so scroll, focus, selection and open details stay.

const OWNED_BY_THE_READER = ["open", "tabindex"];
const identity = (node) => `${node.nodeName}#${node.id ?? ""}`;

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (OWNED_BY_THE_READER.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const unused = Map.groupBy(old.childNodes, identity);
  const pairs = [...fresh.childNodes].map((child) => [unused.get(identity(child))?.shift(), child]);
  [...unused.values()].flat().forEach((node) => node.remove());
  let place = old.firstChild;
  for (const [kept, child] of pairs) {
    if (kept) patch(kept, child);
    if (kept && kept === place) place = place.nextSibling;
    else old.insertBefore(kept ?? child, place);
  }
}

async function get(address) {
  const response = await fetch(address);
  if (response.status === 403) throw new Error("another Workbench has this port now");
  return response.text();
}

async function refresh() {
  const address = location.href;
  const page = new DOMParser().parseFromString(await get(address), "text/html");
  if (address !== location.href || !one("main", page)) return;
  const focused = document.activeElement;
  patch(one("main"), one("main", page));
  if (focused.isConnected) focused.focus({ preventScroll: true }); // A node that is moved loses the focus.
}

const isPending = () => one("main").hasAttribute("data-pending");

async function follow() {
  let [seen, shown] = ["", Date.now()];
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, isPending() ? PENDING_MS : PULSE_MS));
    if (document.hidden) continue;
    let isLive = true;
    try {
      const pulse = isPending() ? "" : await get("/pulse");
      if (pulse !== seen || isPending() || Date.now() - shown > STALE_MS) {
        await refresh();
        [seen, shown] = [pulse, Date.now()];
      }
    } catch {
      isLive = false;
    }
    if (one("#live").classList.contains("off") === isLive) one("#live").textContent = isLive ? "Live" : "Stopped";
    one("#live").classList.toggle("off", !isLive);
  }
}

let typing;
addEventListener("input", ({ target }) => {
  if (!target.matches("input[type=search]")) return;
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(target.form))}`);
  clearTimeout(typing);
  typing = setTimeout(refresh, 150);
});

addEventListener("DOMContentLoaded", () => {
  if (location.hash === "#search") one("input[type=search]")?.focus();
  one("nav [aria-current=page]")?.scrollIntoView({ block: "nearest", inline: "center" });
  follow();
});
