// Making the next document the correction of a page.

import { button, node, theirText, words } from "../controls.js";
import { drafts } from "./drafts.js";
import { go, refresh } from "./screen.js";

/** @param {import("./api.js").Publication} publication */
export function correctButton({ publicId, question = "", reference = "" }) {
  return button("button", "correct.start", () => {
    const draft = drafts.kept.document;
    drafts.kept.corrects = { publicId, question };
    draft.question ??= question || null;
    draft.reference ||= reference;
    drafts.save();
    go(draft.items.length > 0 ? "document" : "");
  });
}

/** Nothing, unless a correction is being made. */
export function correctionNotice() {
  const { corrects } = drafts.kept;
  if (!corrects) return [];
  const stop = button("button.quiet", "correct.stop", () => {
    drafts.kept.corrects = null;
    drafts.save();
    refresh();
  });
  const parts = [node("p", {}, words.say("correct.notice")), theirText("p.prose", corrects.question)];
  return [node("div.notice.correction", {}, ...parts, node("p.controls", {}, stop))];
}
