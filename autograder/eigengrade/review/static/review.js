// The server draws every screen. This script sends forms, swaps screens and turns keys into clicks.
const $ = (selector) => document.querySelector(selector);
const isText = (element) => element.matches("textarea, select, input:not([type=checkbox])");
const undoable = JSON.parse(sessionStorage.undoable ?? "[]");
const unsaved = new Set(); // forms with changes that the server has not confirmed
let queue = Promise.resolve();
let typing;
let keysWaiting = 0;

// One thing at a time, so that a quick key acts on the screen that the key before it brings.
function inTurn(action) {
  queue = queue.then(action).catch((error) => say(error instanceof TypeError ? "Not saved: the server does not answer. Start it again, and repeat this." : error.message, true));
}

function say(text, isBad = false) {
  Object.assign($("#status"), { textContent: text, className: isBad ? "bad" : "" });
}

async function pageOf(response) {
  if (!response.ok) throw new Error(await response.text());
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function show(page) {
  $("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  settle();
}

function settle() {
  history.replaceState(null, "", $("[data-address]")?.dataset.address);
  sessionStorage.undoable = JSON.stringify(undoable.slice(-200));
  $("#undo").disabled = !undoable.length;
}

async function go(address, isNew = true) {
  await saveTyping();
  if (hasUnsaved() && !confirm("Leave without saving what you typed?")) return;
  const page = await pageOf(await fetch(address));
  if (isNew) history.pushState(null, "", address);
  unsaved.clear();
  say("");
  show(page);
  if (isNew) scrollTo(0, 0);
}

const hasUnsaved = () => [...unsaved].some((form) => form.isConnected);

async function saveTyping() {
  clearTimeout(typing);
  const form = $("[data-autosave]");
  if (unsaved.has(form)) await save(form);
}

async function save(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const sent = `${new URLSearchParams(new FormData(form))}`;
  const [page, isKept] = await post(body);
  if (!isKept || sent === `${new URLSearchParams(new FormData(form))}`) unsaved.delete(form);
  if (isKept && form.matches("[data-autosave]")) {
    // The fields stay as they are, since someone may be typing in them.
    for (const part of document.querySelectorAll("[data-live]")) part.replaceWith(page.getElementById(part.id));
    form.elements.seen.value = page.getElementById(form.id).elements.seen.value;
    return settle();
  }
  unsaved.delete(form);
  for (const other of unsaved) {
    page.getElementById(other.id)?.replaceWith(other);
    other.closest("details")?.setAttribute("open", "");
  }
  show(page);
}

async function submit(form, button) {
  if (!form.matches("[data-autosave]")) await saveTyping();
  await save(form, button);
}

// Returns the renewed screen, and whether the change was kept.
async function post(body, address = location.href) {
  const response = await fetch(address, { method: "POST", body });
  const isUndo = body.get("do") === "undo";
  if (response.status === 409) {
    if (await wantsOwn(await response.text(), !isUndo)) {
      body.set("seen", response.headers.get("Seen"));
      return post(body, address);
    }
    say("Theirs is kept.");
    return [await pageOf(await fetch(address)), false];
  }
  const page = await pageOf(response);
  if (+response.headers.get("Batch") && !isUndo) undoable.push([response.headers.get("Batch"), address]);
  say(isUndo ? "Undone" : "Saved");
  return [page, true];
}

function wantsOwn(explanation, mayInsist) {
  const dialog = $("#conflict");
  dialog.querySelector("div").innerHTML = explanation;
  dialog.querySelector("[value=mine]").hidden = !mayInsist;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "mine")));
}

async function undo() {
  await saveTyping();
  if (!undoable.length) return;
  const [batch, address] = undoable.at(-1);
  const [page] = await post(new URLSearchParams({ do: "undo", batch }), address);
  undoable.pop();
  history.replaceState(null, "", address);
  show(page);
}

function remember(name, value) {
  document.cookie = `eigengrade-${name}=${encodeURIComponent(value)}; max-age=31536000; samesite=lax`;
}

// Points and rubric items are two ways to mark, and the latest one counts.
function noteChange(field) {
  const form = field.form;
  unsaved.add(form);
  if (!form.matches("[data-autosave]")) return;
  if (field.name === "item") form.elements.points.value = "";
  if (field.name === "points") for (const item of form.querySelectorAll("[name=item]")) item.checked = false;
  say("");
}

// What a key or a click on this element does.
async function press(element) {
  if (element.href) return go(element.href);
  if (element.id === "undo") return undo();
  if (isText(element)) return element.focus(), element.matches("input") && element.select();
  if (element.id === "anonymous") {
    remember("anonymous", element.checked ? "yes" : "");
    return go(location.href, false);
  }
  if (element.id === "zero") element.form.elements.points.value = "0";
  if (element.id === "zero" || element.name === "item") noteChange(element.name ? element : element.form.elements.points);
  return save(element.form);
}

// Plays a key whose turn has come. By then, an earlier one may have opened a box.
function play(key) {
  const box = document.activeElement;
  if (!isText(box)) {
    const element = commandFor(key);
    if (element?.type === "checkbox") element.checked = !element.checked;
    return element && press(element);
  }
  if (key === "Escape") box.blur();
  else if (key === "Enter" && box.matches("input")) return box.blur(), submit(box.form);
  else if (key === "Tab") box.nextElementSibling?.focus();
  else if (key === "Backspace") document.execCommand("delete");
  else document.execCommand("insertText", false, key === "Enter" ? "\n" : key);
}

const commandFor = (key) => $(`[data-key~="${CSS.escape(key.length === 1 ? key.toLowerCase() : key)}"]`);

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if ($("#conflict").open || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const isTypedAhead = keysWaiting && /^(.|Enter|Escape|Tab|Backspace)$/u.test(key);
  if (!isTypedAhead && (isText(target) ? key !== "Escape" : !commandFor(key))) return;
  event.preventDefault();
  keysWaiting++;
  inTurn(() => Promise.resolve(key).then(play).finally(() => keysWaiting--));
});

addEventListener("click", (event) => {
  const element = event.target.closest("a[href^='/']:not([href^='/download']), #undo, #zero, #anonymous, [name=item]");
  if (!element || (element.href && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  if (element.href) event.preventDefault();
  inTurn(() => press(element));
});

addEventListener("input", ({ target }) => {
  if (target.id === "marker") return remember("marker", target.value);
  if (target.id === "search") {
    const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    const words = plain(target.value).split(/\s+/);
    for (const row of $("#students").children) row.hidden = !words.every((word) => plain(row.textContent).includes(word));
  }
  if (!target.form) return;
  noteChange(target);
  clearTimeout(typing);
  typing = setTimeout(() => inTurn(saveTyping), 700);
});

addEventListener("focusout", ({ target }) => isText(target) && inTurn(saveTyping));

addEventListener("submit", (event) => {
  if (event.target.method === "dialog") return;
  event.preventDefault();
  document.activeElement.blur();
  inTurn(() => submit(event.target, event.submitter));
});

addEventListener("popstate", () => inTurn(() => go(location.href, false)));
addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
settle();
