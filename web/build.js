// node build.js FILE: bundles the profile's page into one file, which src/report/profile_html.c fills with a report.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = dirname(fileURLToPath(import.meta.url));

// Each report is a copy of the bundled packages, so it carries their licences.
function licences(metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  const used = inputs.filter(([, input]) => input.bytesInOutput > 0);
  const folders = new Set(used.flatMap(([path]) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const texts = [...folders].sort().map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file`);
    return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(root, folder, file), "utf8")}`;
  });
  return texts.join("\n").replace(/--+/g, "-");
}

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["src/profile/main.ts"],
  outdir: "unwritten",
  write: false,
  bundle: true,
  minify: true,
  metafile: true,
  legalComments: "none",
  target: "es2022",
});
const [script, style] = [".js", ".css"].map((suffix) => outputFiles.find(({ path }) => path.endsWith(suffix)).text);
const hash = createHash("sha256").update(script).digest("base64");

const output = process.argv[2];
mkdirSync(dirname(output), { recursive: true });
writeFileSync(
  output,
  `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>gputwin profile</title>
<style>${style}</style>
<body>
<noscript>This report is drawn by JavaScript. For text, run gputwin profile without --format html.</noscript>
<script type="application/json" id="report"></script>
<script>${script}</script>
<!-- The script above includes these packages.

${licences(metafile)}-->
</body>
</html>
`,
);
