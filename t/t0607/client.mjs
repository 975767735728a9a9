// Lists the tools of `git tia mcp` with the official client, makes the calls given as arguments
// (a name, then its arguments as JSON), and prints all that it got.

import { createRequire } from "node:module";

// Unlike import, require() looks in NODE_PATH.
const require = createRequire(import.meta.url);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "test", version: "1" });
await client.connect(
  new StdioClientTransport({ command: "git", args: ["tia", "mcp"], env: process.env }),
);
const { tools } = await client.listTools();
const calls = [];
for (let i = 2; i < process.argv.length; i += 2) {
  const [name, text] = process.argv.slice(i);
  calls.push(await client.callTool({ name, arguments: JSON.parse(text) }));
}
console.log(JSON.stringify({ server: client.getServerVersion(), tools, calls }));
await client.close();
