// The TypeScript SDK as it was for the revision 2025-03-26. It checks each result against the tool's output schema.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { ANSWERD, LAW_ANSWERS_URL, LAW_ANSWERS_TOKEN } = process.env;
const requestInit = { headers: { Authorization: `Bearer ${LAW_ANSWERS_TOKEN}` } };
const transports = {
  stdio: () => new StdioClientTransport({ command: ANSWERD, args: ["mcp"], env: process.env }),
  http: () => new StreamableHTTPClientTransport(new URL(`${LAW_ANSWERS_URL}/mcp`), { requestInit }),
};

const client = new Client({ name: "test", version: "1" });
await client.connect(transports[process.argv[2]]());
await client.listTools();
const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;

const values = { legalTime: "2024-06-03" };
const { replayControl } = await call("law_ask_form", { form: "us-flsa/federal_minimum_wage", values });
const { preparationId } = await call("law_prepare_answer", {
  question: "How much?",
  calculations: [{ replayControl }],
});
console.log((await call("law_publish_answer", { preparationId })).publicUrl);
await client.close();
