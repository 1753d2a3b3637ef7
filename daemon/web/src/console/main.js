// The console: which screen an address means, and the frame around it. An address never holds a fact.

import { node, words } from "../controls.js";
import { addScreen } from "./add.js";
import { approvalScreen, approvalsScreen } from "./approvals.js";
import { askScreen, changeScreen } from "./ask.js";
import { batchScreen } from "./batch/screen.js";
import * as daemon from "./daemon.js";
import { documentScreen } from "./document.js";
import { drafts } from "./drafts.js";
import { showFrame } from "./frame.js";
import { pagesScreen, withdrawScreen } from "./pages.js";
import { publishScreen, repeatedScreen } from "./publish.js";
import { renewScreen } from "./renew.js";
import { searchScreen } from "./search.js";
import { signInScreen } from "./sign-in.js";
import { tokensScreen } from "./tokens.js";
import { troubleScreen } from "./trouble.js";

/** @import { Account } from "./api.js" */
/** @import { Screen } from "./screen.js" */

/** @type {Map<string, (account: Account, argument: string) => Screen | Promise<Screen>>} */
const SCREENS = new Map(
  Object.entries({
    ask: askScreen,
    change: changeScreen,
    document: documentScreen,
    publish: publishScreen,
    published: repeatedScreen,
    pages: pagesScreen,
    withdraw: withdrawScreen,
    renew: renewScreen,
    batch: batchScreen,
    add: addScreen,
    tokens: tokensScreen,
    approvals: approvalsScreen,
    approve: approvalScreen,
  }),
);

const main = /** @type {HTMLElement} */ (document.getElementById("console"));
/** Counts the screens that were asked for, so that a slow one does not replace a later one. */
let turns = 0;

addEventListener("hashchange", () => route());
daemon.followOtherTabs((isSignedIn) => {
  if (!isSignedIn) drafts.belongTo("");
  route();
});
route();

async function route() {
  const turn = ++turns;
  const [, name, argument] = location.hash.match(/^#?([^/]*)\/?(.*)$/) ?? [];
  main.setAttribute("aria-busy", "true");

  const { account, screen } = await (name === "sign-in" ? useLink(argument) : open(name, argument));
  if (turn !== turns) return;
  showFrame(account, name);
  show(screen);
}

/**
 * @param {string} name
 * @param {string} argument
 * @returns {Promise<{ account: Account | null, screen: Screen }>}
 */
async function open(name, argument) {
  let account = null;
  try {
    account = await daemon.account();
    drafts.belongTo(account.caller);
    const home = daemon.may(account, "ask") || !daemon.may(account, "approve") ? searchScreen : approvalsScreen;
    return { account, screen: await (SCREENS.get(name) ?? home)(account, decodeURIComponent(argument)) };
  } catch (error) {
    if (daemon.codeOf(error) === "UNAUTHENTICATED") return { account: null, screen: signInScreen(null) };
    return { account, screen: troubleScreen(error) };
  }
}

/** @param {string} code */
async function useLink(code) {
  try {
    await daemon.signIn({ link: code });
  } catch (error) {
    // The link may still be good, so it stays for another try.
    if (daemon.codeOf(error) !== "UNAUTHENTICATED") return { account: null, screen: troubleScreen(error) };
    history.replaceState(null, "", "#");
    const opened = await open("", "");
    return opened.account ? opened : { account: null, screen: signInScreen("signIn.badLink") };
  }
  history.replaceState(null, "", "#");
  return open("", "");
}

/** @param {Screen} screen */
function show({ title, content, isWide = false, hasOwnHeading = false }) {
  const heading = node(hasOwnHeading ? "p.title" : "h1", { tabindex: "-1", dir: "auto" }, title);
  document.title = `${heading.textContent} · ${words.say("console.title")}`;
  document.body.classList.toggle("wide", isWide);
  main.replaceChildren(heading, ...content);
  main.removeAttribute("aria-busy");
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}
