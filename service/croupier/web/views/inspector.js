/** The last request, as a curl command, and its answer. */

import { byId, copy, onPress } from "./dom.js";

const COPY = "Copy as curl";
// If the variable is not set, the shell stops and prints these words.
const KEY_HEADER = '-H "Authorization: Bearer ${CROUPIER_API_KEY:?set it to an API key of this server}"';

export class Inspector {
  constructor() {
    onPress(byId("copy"), () => copy(byId("copy"), byId("curl").textContent, byId("curl")));
  }

  show(exchange) {
    const { status, answer, needsKey } = exchange;
    byId("key-note").hidden = !needsKey;
    byId("curl").textContent = curlCommand(exchange);
    byId("answer-status").textContent = status ?? "none";
    byId("answer").textContent = answer ? outline(answer) : "";
    byId("copy").textContent = COPY;
  }
}

function curlCommand({ url, request, needsKey }) {
  const parts = [
    `curl -sS ${shellQuoted(url)}`,
    needsKey && KEY_HEADER,
    request && "-H 'Content-Type: application/json'",
    request && `-d ${shellQuoted(outline(request))}`,
  ];
  return parts.filter(Boolean).join(" \\\n  ");
}

function shellQuoted(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** JSON with a line for each field, and for each item of a list. */
function outline(message) {
  const fields = Object.entries(message).map(([name, value]) => {
    const isList = Array.isArray(value) && value.length > 0;
    const text = isList
      ? `[\n${value.map((item) => `    ${JSON.stringify(item)}`).join(",\n")}\n  ]`
      : JSON.stringify(value);
    return `  ${JSON.stringify(name)}: ${text}`;
  });
  return `{\n${fields.join(",\n")}\n}`;
}
