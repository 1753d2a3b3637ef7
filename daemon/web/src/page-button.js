// The Verify button of a published page.

import { Site } from "../../../sdk/web/src/site.js";
import { verifyPage } from "../../../sdk/web/src/verify.js";
import { Checker } from "./checker.js";
import { acceptDrops, button, node, words } from "./controls.js";

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} shown The served document, which the verified one replaces.
 * @param {string} base
 * @param {string} publicId
 */
export function mountPageButton(root, shown, base, publicId) {
  const checker = new Checker(shown);
  const verify = () =>
    checker.run((verifier, signal) => verifyPage({ ...verifier, site: new Site(base, publicId, { signal }) }));

  const start = button("button.primary", "verifier.verify", verify);
  const controls = node("p.controls", {}, start, node("span.aside", {}, words.say("verifier.onPage")));
  root.replaceChildren(controls, checker.status, checker.suppliedPanel, checker.details);

  acceptDrops(checker.suppliedPanel, (files) => {
    // At any other time, a dropped bundle would seem to be what the conclusion is about.
    if (!checker.lacksFiles) return;
    checker.supply(files);
    verify();
  });
}
