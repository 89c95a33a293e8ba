const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("gatec").get("path"), args: ["lsp"] };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "gate" }));
  client = new LanguageClient("gatec", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
