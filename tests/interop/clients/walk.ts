// From ask to revoke, with the types that openapi-typescript wrote into api.ts.

import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const [baseUrl, token] = process.argv.slice(2);
const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

const { data: asked } = await client.POST("/v1/tools/law_ask", {
  body: {
    package: "kz-labour-code",
    legalTime: "2026-09-01",
    predicate: "feeding_break_too_short",
    args: ["aigul", "works"],
    facts: [
      { predicate: "children_under_eighteen_months", args: ["aigul", 1] },
      { predicate: "child_feeding_break_minutes", args: ["aigul", "works", 25] },
    ],
  },
});
assert(asked?.replayControl);
console.log(asked.answer.evaluationStatus.toLowerCase(), asked.answer.truthStatus?.toLowerCase());
for (const block of asked.view.blocks) if (block.type === "verdict") console.log(block.mark);

const { data: prepared } = await client.POST("/v1/tools/law_prepare_answer", {
  body: { question: "Is the break too short?", calculations: [{ replayControl: asked.replayControl }] },
});
assert(prepared?.preparationId);
const { data: published } = await client.POST("/v1/tools/law_publish_answer", {
  body: { preparationId: prepared.preparationId, ttlSeconds: 3600 },
});
assert(published?.publicId && published.revokeSecret);
const { publicId, revokeSecret } = published;

const state = async (): Promise<"published" | "revoked" | "expired" | "superseded" | undefined> =>
  (await client.GET("/a/{publicId}/status", { params: { path: { publicId } } })).data?.state;
console.log(await state());
await client.POST("/v1/tools/law_revoke_answer", { body: { publicId, revokeSecret } });
console.log(await state());

// @ts-expect-error A request without its date of law does not compile.
const { error } = await client.POST("/v1/tools/law_ask", { body: { package: "kz-labour-code" } });
console.log(error?.code);
