// The form of /verify and of the offline file: a bundle, an address, keys and a witness policy.

import { readAddress } from "../../../sdk/web/src/address.js";
import { messageOf } from "../../../sdk/web/src/formats/invalid.js";
import { Policy } from "../../../sdk/web/src/formats/policy.js";
import { readTrust } from "../../../sdk/web/src/formats/trust.js";
import { toDom } from "../../../sdk/web/src/render/element.js";
import { Site } from "../../../sdk/web/src/site.js";
import { verifyBundle, verifyPage } from "../../../sdk/web/src/verify.js";
import { Checker, Unusable } from "./checker.js";
import { acceptDrops, button, namesOf, node, picker, words } from "./controls.js";
import { asSource, sortFiles } from "./sort-files.js";

/** @import { PickedFile } from "../../../sdk/web/src/types.js" */
/** @import { Verifier } from "../../../sdk/web/src/verify.js" */

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} shown Where the document goes.
 * @param {string | null} base The site that serves the form. The offline file has none.
 */
export function mountBundleForm(root, shown, base) {
  root.replaceChildren(...new BundleForm(new Checker(shown), base).parts());
}

class BundleForm {
  /** @type {PickedFile[]} */
  #bundle = [];
  /** @type {PickedFile | null} */
  #trust = null;
  /** @type {PickedFile | null} */
  #policy = null;
  /** The address as it was last submitted. Nothing is asked of a site while it is only typed. */
  #address = "";
  #printedAddress = node("p.print-only", {});
  #bundleNames = node("span.aside", {});
  #forgetBundle = button("button.quiet", "verifier.forget", () => this.#update({ bundle: [] }));
  #trustNote = node("span.aside", {});
  #forgetTrust = button("button.quiet", "verifier.forget", () => this.#update({ trust: null }));
  #policyNote = node("span.aside", {});
  #forgetPolicy = button("button.quiet", "verifier.forget", () => this.#update({ policy: null }));

  /**
   * @param {Checker} checker
   * @param {string | null} base
   */
  constructor(checker, base) {
    this.checker = checker;
    this.base = base;
    this.#update({});
  }

  parts() {
    const take = (/** @type {PickedFile[]} */ files) => this.#take(files);
    const pickers = [
      picker("verifier.pickZip", { multiple: "", name: "bundle" }, take),
      picker("verifier.pickFolder", { webkitdirectory: "", name: "bundle-folder" }, take),
    ];
    const zone = node(
      "div.dropzone",
      {},
      node("p", {}, words.say("verifier.drop")),
      node("p.controls", {}, ...pickers),
      node("p.controls", {}, this.#bundleNames, this.#forgetBundle),
    );
    acceptDrops(zone, take, () => {
      this.#update({ bundle: [] });
      this.checker.refuse("verifier.badDrop");
    });

    const pickTrust = picker("verifier.pickTrust", { name: "trust" }, (files) => this.#takeTrust(files));
    const trustControls = node("p.controls", {}, pickTrust, this.#trustNote, this.#forgetTrust);
    const pickPolicy = picker("verifier.pickPolicy", { name: "policy" }, ([policy]) => this.#update({ policy }));
    const policyControls = node("p.controls", {}, pickPolicy, this.#policyNote, this.#forgetPolicy);
    const { status, suppliedPanel, details } = this.checker;
    return [
      zone,
      this.#addressForm(),
      trustControls,
      policyControls,
      this.#printedAddress,
      status,
      suppliedPanel,
      details,
    ];
  }

  #addressForm() {
    const attributes = { id: "address", type: "text", inputmode: "url", autocomplete: "off", spellcheck: "false" };
    const input = /** @type {HTMLInputElement} */ (node("input", attributes));
    const label = node("label", { for: "address" }, words.say("verifier.address"));
    const form = node("form.address", {}, label, input, node("button", { type: "submit" }, words.say("verifier.ask")));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#update({ address: input.value.trim() });
    });
    return form;
  }

  /**
   * A file that is neither a bundle nor keys is a plugin or a package only when it comes with a bundle, or when one is
   * missing. Otherwise it takes the bundle's place, so that the conclusion is about what was given last.
   * @param {PickedFile[]} files
   */
  async #take(files) {
    const { bundle, trust, policy, others } = await sortFiles(files);
    this.#policy = policy ?? this.#policy;
    if (bundle.length > 0) {
      this.checker.supply(others);
      this.#update({ bundle, trust: trust ?? this.#trust });
    } else if (this.#bundle.length > 0 && (others.length === 0 || this.checker.lacksFiles)) {
      this.checker.supply(others);
      this.#update({ trust: trust ?? this.#trust });
    } else {
      this.#update({ bundle: others.length > 0 ? others : files, trust: trust ?? this.#trust });
    }
  }

  /** @param {PickedFile[]} files */
  async #takeTrust(files) {
    const { bundle } = await sortFiles(files);
    this.#update(bundle.length > 0 ? { bundle } : { trust: files[0] });
  }

  /** @param {{ bundle?: PickedFile[], trust?: PickedFile | null, policy?: PickedFile | null, address?: string }} change */
  #update({ bundle = this.#bundle, trust = this.#trust, policy = this.#policy, address = this.#address }) {
    this.#bundle = bundle;
    this.#trust = trust;
    this.#policy = policy;
    this.#address = address;

    this.#forgetBundle.hidden = bundle.length === 0;
    const names = bundle.length === 0 ? "" : words.say("verifier.chosen", { name: namesOf(bundle) });
    this.#bundleNames.replaceChildren(toDom(names));
    this.#forgetTrust.hidden = !trust;
    const without = words.say(this.base ? "verifier.trustsSite" : "verifier.trustsNobody");
    this.#trustNote.replaceChildren(toDom(trust ? words.say("verifier.trustsFile", { name: trust.path }) : without));

    this.#forgetPolicy.hidden = !policy;
    const aboutPolicy = policy
      ? words.say("verifier.usesPolicy", { name: policy.path })
      : words.say("verifier.noPolicy");
    this.#policyNote.replaceChildren(toDom(aboutPolicy));

    this.#printedAddress.replaceChildren();
    const hasAnswer = bundle.length > 0 || address !== "";
    this.checker.run(hasAnswer ? (verifier, signal) => this.#check(verifier, signal) : null);
  }

  /**
   * @param {Verifier} verifier
   * @param {AbortSignal} signal
   */
  async #check(verifier, signal) {
    signal.throwIfAborted();
    const bundle = this.#bundle;
    const given = this.#givenSite(signal);
    if (given) {
      const url = given.publicId ? `${given.base}/a/${given.publicId}` : given.base;
      this.#printedAddress.replaceChildren(toDom(words.say("verifier.askedAt", { url })));
    }
    const trust = await this.#readTrust();
    const policy = await this.#readPolicy();
    if (bundle.length === 0) {
      if (!given?.publicId) throw new Unusable("address.none");
      return verifyPage({ ...verifier, trust, policy, site: given });
    }
    const own = this.base ? new Site(this.base, null, { signal }) : null;
    return verifyBundle(asSource(bundle), { ...verifier, trust, policy, site: given ?? own, siteIsAGuess: !given });
  }

  /** @param {AbortSignal} signal */
  #givenSite(signal) {
    if (this.#address === "") return null;
    const address = readAddress(this.#address);
    if (typeof address === "string") throw new Unusable(`address.${address}`);
    const site = address.site ?? this.base;
    if (!site) throw new Unusable("address.none");
    return new Site(site, address.publicId, { signal });
  }

  async #readPolicy() {
    const file = this.#policy;
    if (!file) return null;
    return Policy.read(file.content).catch((error) => {
      throw new Unusable("verifier.badPolicy", { name: file.path, problem: messageOf(error) });
    });
  }

  async #readTrust() {
    const file = this.#trust;
    if (!file) return null;
    return readTrust(file.content).catch(() => Promise.reject(new Unusable("verifier.badTrust", { name: file.path })));
  }
}
