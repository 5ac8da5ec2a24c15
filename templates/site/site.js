// Every page works without this. It counts down, keeps a page fresh, and adds buttons to copy.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const marks = document.body.dataset;
let ahead = 0; // of the server's clock, in milliseconds
let served = document.getElementById("page").innerHTML;
let timer;

function countDown() {
  for (const node of all("[data-deadline]")) {
    const left = Math.floor(node.dataset.deadline - (Date.now() + ahead) / 1000);
    const [days, hours, minutes] = [left / 86400, left % 86400 / 3600, left % 3600 / 60].map(Math.floor);
    node.textContent = left <= 0 ? "time is up"
      : `${days ? `${days} d ${hours} h` : hours ? `${hours} h ${minutes} min` : `${minutes} min ${left % 60} s`} left`;
    node.classList.toggle("soon", left < 3600);
    node.hidden = false;
  }
}

function addCopyButton(node) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.className = node.matches("input") ? "quiet" : "quiet small";
  button.onclick = () => navigator.clipboard.writeText(node.value ?? node.textContent).then(() => {
    button.textContent = "Copied";
  });
  node.after(button);
}

function enhance(root) {
  const short = { weekday: "short", hour: "2-digit", minute: "2-digit" };
  const long = { ...short, weekday: "long", day: "numeric", month: "long", timeZoneName: "short" };
  for (const node of "zoneChosen" in marks ? [] : all("[data-local]", root)) {
    const style = "short" in node.dataset ? short : long;
    if (node.dataset.zone !== ownZone) node.textContent = new Date(node.dataset.local * 1000).toLocaleString("en-GB", style);
  }
  for (const select of all("select[data-own-zone]", root)) {
    if (![...select.options].some(option => option.value === ownZone)) select.add(new Option(ownZone));
    for (const option of select.options) option.defaultSelected = option.value === ownZone;
  }
  const href = marks.back && sessionStorage.getItem(marks.back);
  if (href) root.querySelector(".tabs")?.append(Object.assign(document.createElement("a"), { href, textContent: marks.back }));
  if (navigator.clipboard) all("[data-copy]", root).forEach(addCopyButton);
  countDown();
}

const isTouched = field => field === document.activeElement
  || (field.options ? field.selectedIndex > Math.max(0, [...field.options].findIndex(option => option.defaultSelected))
    : field.value !== field.defaultValue);

// Replace the whole page, or while someone is writing only the parts that hold no field.
function show(fresh) {
  const page = document.getElementById("page");
  if (all("textarea, select, input:not([type=hidden])", page).some(isTouched)) {
    for (const part of all("[data-live]", fresh)) {
      document.getElementById(part.id)?.replaceWith(part);
      enhance(part);
    }
    return;
  }
  served = fresh.innerHTML;
  for (const old of all("details[id]", page)) fresh.querySelector(`#${CSS.escape(old.id)}`)?.toggleAttribute("open", old.open);
  const focused = page.contains(document.activeElement) && document.activeElement.outerHTML;
  page.replaceWith(fresh);
  all("a, button, summary", fresh).find(node => node.outerHTML === focused)?.focus({ preventScroll: true });
  enhance(fresh);
}

async function refresh() {
  clearTimeout(timer);
  if (!marks.every) return;
  try {
    if (!document.hidden) {
      const response = await fetch(location.pathname + location.search);
      const difference = Date.parse(response.headers.get("Date")) - Date.now();
      ahead = Math.abs(difference) > 3000 ? difference : 0;
      if (response.status === 404) return location.reload();
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      const looks = own => all("link", own).map(link => link.getAttribute("href")).join();
      if (response.ok && looks(fresh) !== looks(document)) return location.reload();
      if (response.ok && fresh.getElementById("page").innerHTML !== served) show(fresh.getElementById("page"));
      if (response.ok) document.title = fresh.title;
    }
  } catch { /* The network is away. The next try may get through. */ }
  schedule();
}

function schedule() {
  clearTimeout(timer);
  timer = setTimeout(refresh, document.querySelector("[data-waiting]") ? 1000 : marks.every * 1000);
}

// A tap on one button loads the page afresh, which must not lose what is half written in another form.
const drafts = () => all("textarea[required]").map(box => [`${location.pathname} ${box.form.elements.label?.value ?? box.labels[0].firstChild.textContent}`, box]);
document.addEventListener("submit", event => {
  for (const [key, box] of drafts()) if (box.value && box.form !== event.target) sessionStorage.setItem(key, box.value);
});

setInterval(countDown, 1000);
if (marks.every) schedule();
document.addEventListener("visibilitychange", refresh);
enhance(document);
// A desk's link must not open its host's other games, so only this tab knows the way back to where it has been.
if (marks.keep) sessionStorage.setItem(marks.keep, marks.home ?? location.pathname);
for (const [key, box] of drafts()) {
  box.value ||= sessionStorage.getItem(key) ?? "";
  sessionStorage.removeItem(key);
}
