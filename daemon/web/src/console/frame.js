// What is around every screen: the places to go, who is signed in, and the languages.

import { toDom } from "../../../../sdk/web/src/render/element.js";
import { node, words } from "../controls.js";
import { may, signOut } from "./daemon.js";
import { drafts } from "./drafts.js";
import { action, link, refresh } from "./screen.js";

/** @import { Account } from "./api.js" */

/**
 * @param {Account | null} account
 * @param {string} current The first part of the address.
 */
export function showFrame(account, current) {
  const links = (account ? placesOf(account) : []).map(([name, text]) => {
    const place = link("a", name, text);
    if (name === current) place.setAttribute("aria-current", "page");
    return place;
  });
  document.getElementById("places")?.replaceChildren(...links);
  document.getElementById("account")?.replaceChildren(...(account ? accountParts(account) : []));

  for (const language of document.querySelectorAll("#languages a")) {
    if (language instanceof HTMLAnchorElement) language.hash = location.hash;
  }
}

/** @param {Account} account */
function placesOf(account) {
  const count = String(drafts.kept.document.items.length);
  const places = [
    may(account, "ask") && ["", words.say("console.ask")],
    may(account, "ask") && may(account, "prepare") && ["document", words.say("console.document", { count })],
    may(account, "publish") && ["pages", words.say("pages.title")],
    may(account, "approve") && ["approvals", words.say("approvals.title")],
    may(account, "admin") && ["add", words.say("add.place")],
    may(account, "admin") && ["tokens", words.say("tokens.place")],
  ];
  return places.filter((place) => place !== false);
}

/** @param {Account} account */
function accountParts({ name }) {
  const leave = action("button.quiet", "console.signOut", async () => {
    await signOut();
    drafts.belongTo("");
    refresh();
  });
  return [node("span", {}, ...words.phrase("console.signedIn", { name }).map(toDom)), leave];
}
