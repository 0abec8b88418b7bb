const fs = require('fs'), path = require('path'), [runner, ...args] = process.argv.slice(1), jest = runner === 'jest';
/** @param {string} flag */
const take = flag => { const i = args.findIndex(a => a.startsWith(flag)); return i < 0 ? null : args.splice(i, 1)[0].slice(flag.length); };
const list = take('--list-names') !== null, junit = take('--junit='), names = take('--names=')?.replaceAll(' > ', ' (?:> )?');
const json = path.join(require('os').tmpdir(), `${runner}-${process.pid}.json`);
const manifest = require.resolve(`${runner}/package.json`, { paths: ['.'] }), { bin } = require(manifest);
if (list || names) args.push(`--testNamePattern=${list ? '(?!)' : names}`, jest ? '--coverage=false' : '--coverage.enabled=false');
if (list || junit) args.push(...jest ? ['--json', `--outputFile=${json}`] : ['--reporter=default', '--reporter=json', `--outputFile.json=${json}`]);
const run = require('child_process').spawnSync(process.execPath, [path.join(manifest, '..', bin[runner] ?? bin), ...args], { stdio: [0, list ? 2 : 1, 2] });
const attr = (/** @type {string} */ text) => text.replace(/[<&"\n\t]/g, c => `&#${c.charCodeAt(0)};`), wanted = new RegExp(names ?? '', jest ? 'i' : '');
let xml = '';
for (const file of fs.existsSync(json) ? JSON.parse(fs.readFileSync(json, 'utf8')).testResults : []) {
  const suite = path.relative('.', file.name).replaceAll(path.sep, '/');
  /** @type {{ancestorTitles: string[], title: string, status: string}[]} */
  const tests = file.assertionResults;
  if (file.status === 'failed' && !tests.some(t => t.status === 'failed')) tests.push({ ancestorTitles: [], title: suite, status: 'failed' });
  if (list) console.log(`file: ${suite}`);
  xml += `<testsuite name="${attr(suite)}">`;
  for (const t of tests) {
    const titles = [...t.ancestorTitles.filter(Boolean), t.title];
    if (list && wanted.test(titles.join(' '))) console.log(`test: ${titles.join(' > ')}`);
    xml += `<testcase name="${attr(titles.join(' > '))}">${{ passed: '', failed: '<failure/>' }[t.status] ?? '<skipped/>'}</testcase>`;
  }
  xml += '</testsuite>';
}
if (junit && xml) { fs.mkdirSync(path.dirname(junit), { recursive: true }); fs.writeFileSync(junit, `<testsuites>${xml}</testsuites>`); }
fs.rmSync(json, { force: true });
process.exitCode = run.status ?? 137;
