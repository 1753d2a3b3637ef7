// What the screens are made of.

import { button, locale, newId, node, theirText, words } from "../controls.js";
import { Failed, codeOf } from "./daemon.js";
import { explain } from "./trouble.js";

/** @import { WordKey } from "../../../../sdk/web/src/render/words.js" */

/**
 * @typedef {object} Screen
 * @property {string} title
 * @property {Node[]} content
 * @property {boolean} [isWide]
 * @property {boolean} [hasOwnHeading] It holds a preview, whose question is the page's heading.
 */

/** @param {string} address What follows the #. */
export function go(address) {
  if (location.hash.slice(1) === address) refresh();
  else location.hash = address;
}

/** Draws the present screen anew. */
export function refresh() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * @param {string} name A tag, with any classes after dots.
 * @param {string} address What follows the #.
 * @param {string} text
 */
export function link(name, address, text) {
  return node(name, { href: `#${address}`, dir: "auto" }, text);
}

/**
 * A link that leaves the console open.
 * @param {string} url
 * @param {string} text
 */
export function outsideLink(url, text) {
  return node("a", { href: url, target: "_blank", rel: "noopener", dir: "auto" }, text);
}

/**
 * A button for work that calls the daemon. It ignores presses meanwhile, and says below its line what went wrong.
 * @param {string} name
 * @param {WordKey} label
 * @param {() => Promise<unknown>} work
 */
export function action(name, label, work) {
  const trouble = node("div.trouble", { role: "alert" });
  const made = button(name, label, async () => {
    if (made.hasAttribute("aria-disabled")) return;
    made.setAttribute("aria-disabled", "true");
    trouble.remove();
    try {
      await work();
    } catch (error) {
      if (codeOf(error) === "UNAUTHENTICATED") refresh();
      trouble.replaceChildren(explain(error));
      made.parentElement?.after(trouble);
    } finally {
      made.removeAttribute("aria-disabled");
    }
  });
  return made;
}

/**
 * An input with its label.
 * @param {WordKey} label
 * @param {HTMLElement} input
 * @param {WordKey} [help]
 */
export function labelled(label, input, help) {
  input.id ||= newId();
  const hint = node("p.help", { id: newId() }, help ? words.say(help) : "");
  input.setAttribute("aria-describedby", hint.id);
  return node("div.entry", {}, node("label", { for: input.id }, words.say(label)), hint, input);
}

/**
 * A text to pass on, with a button that copies it.
 * @param {WordKey} label
 * @param {string} text
 * @param {WordKey} [help]
 * @param {Node[]} more Further controls.
 */
export function copyable(label, text, help, ...more) {
  const input = /** @type {HTMLInputElement} */ (node("input.copyable", { type: "text", readonly: "", value: text }));
  const outcome = node("span.aside", { role: "status" });
  const copy = button("button", "console.copy", async () => {
    input.select();
    // There is no clipboard over plain HTTP, and a browser may refuse it.
    const isCopied = await Promise.resolve(navigator.clipboard?.writeText(text) ?? Promise.reject()).then(
      () => true,
      () => false,
    );
    outcome.textContent = words.say(isCopied ? "console.copied" : "console.notCopied");
  });

  const entry = labelled(label, input, help);
  entry.append(node("p.controls", {}, copy, ...more, outcome));
  return entry;
}

/**
 * Asks before something that cannot be undone.
 * @param {WordKey} question
 * @param {string} subject
 * @param {WordKey} yes
 * @returns {Promise<boolean>}
 */
export function confirm(question, subject, yes) {
  const asked = node("p", { id: newId() }, words.say(question));
  const dialog = /** @type {HTMLDialogElement} */ (node("dialog", { "aria-labelledby": asked.id }));
  const choices = [
    button("button", "console.cancel", () => dialog.close()),
    button("button.danger", yes, () => dialog.close("yes")),
  ];
  dialog.append(asked, theirText("p.prose", subject), node("p.controls", {}, ...choices));
  document.getElementById("console")?.append(dialog);
  dialog.showModal();

  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/**
 * On the person's own clock.
 * @param {string | number} instant
 */
export function showTime(instant) {
  return new Intl.DateTimeFormat(locale, { dateStyle: "long", timeStyle: "short" }).format(new Date(instant));
}

/**
 * @param {string} name
 * @param {string} text
 * @param {string} type
 */
export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type: `${type};charset=utf-8` }));
  node("a", { href, download: name }).click();
}

/**
 * For `catch`: shows in `holder` whom to ask if the call waits for approval, and throws anything else on.
 * @param {HTMLElement} holder
 */
export function showingApproval(holder) {
  return (/** @type {unknown} */ error) => {
    if (!(error instanceof Failed && error.approvalUrl)) throw error;
    const waits = node("p.notice", { role: "status" }, words.say("publish.waits"));
    holder.replaceChildren(waits, copyable("publish.approvalLink", error.approvalUrl));
    return null;
  };
}

/**
 * A list to choose from, which starts with no choice.
 * @param {WordKey} none
 * @param {[value: string, label: WordKey][]} options
 * @param {string} chosen
 */
export function select(none, options, chosen = "") {
  const all = [["", none], ...options].map(([value, label]) =>
    node("option", { value }, words.say(/** @type {WordKey} */ (label))),
  );
  const made = /** @type {HTMLSelectElement} */ (node("select", {}, ...all));
  made.value = chosen;
  return made;
}
