// Makes the visits that stdin lists, and writes what it saw into the folder named by its argument. It judges nothing.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { locate, guarded } = require('./launch.js');
const inPage = require('./inpage.js');

/** @typedef {import('playwright-core').Page} Page */
/**
 * @typedef {object} Visit
 * @property {string} url
 * @property {'chromium' | 'firefox' | 'webkit'} browser
 * @property {number} width
 * @property {number} height
 * @property {string} [locale]
 * @property {string} [wait_for]
 * @property {string[]} [axe_tags]
 * @property {string} [screenshot]
 * @property {string[]} [masks]
 * @property {string[]} [regions]
 * @property {boolean} [stretch]
 */

const out = process.argv[2];
const axePath = locate(['axe-core/axe.min.js']);
const maxTabs = 400;

/** @param {string} name @param {unknown} value */
function save(name, value) {
  fs.mkdirSync(out, { recursive: true });
  fs.writeFileSync(path.join(out, name), JSON.stringify(value, null, 1));
}

/** @param {Page} page @param {string[]} tags */
async function runAxe(page, tags) {
  const source = fs.readFileSync(axePath ?? '', 'utf8');
  // Evaluating, unlike a script tag, is not subject to the page's content security policy.
  await Promise.all(page.frames().map(frame => frame.evaluate(`${source};0`)));
  /** @type {import('axe-core').RunOptions} */
  const options = { runOnly: { type: 'tag', values: tags }, resultTypes: ['violations', 'incomplete'] };
  return page.evaluate(`axe.run(document, ${JSON.stringify(options)})`);
}

/** Presses Tab until the focus has left the page, or has stopped finding anything new. @param {Page} page */
async function walk(page) {
  const watcher = await page.evaluateHandle(inPage.watchFocus, await page.evaluateHandle(`(${inPage.describe})`));
  let idle = 0;
  let left = 0;
  // A date field or a frame keeps the focus for several presses. The walk may also start mid-page, so it leaves twice.
  for (let presses = 0; presses < maxTabs && idle < 40 && left < 2; presses++) {
    await page.keyboard.press('Tab');
    const step = await watcher.evaluate(w => w.step());
    if (step === 'left') left++;
    if (step !== 'frame') idle = step === 'new' ? 0 : idle + 1;
  }
  return { ...(await watcher.evaluate(w => w.summary())), stuck: left === 0 && idle >= 40, complete: left > 0 || idle >= 40 };
}

/** @param {Page} page @param {Visit} visit */
async function load(page, visit) {
  const response = await page.goto(visit.url, { timeout: 90_000 });
  if (visit.wait_for) await page.locator(visit.wait_for).first().waitFor();
  // A page that polls never goes idle.
  await page.waitForLoadState('networkidle', { timeout: 5_000 }).catch(() => {});
  await page.evaluate(() => document.fonts.ready.then(() => {}));
  return response?.status() ?? 0;
}

/** @param {Page} page @param {Visit} visit */
async function examine(page, visit) {
  const describe = await page.evaluateHandle(`(${inPage.describe})`);
  const seen = { ...(await page.evaluate(inPage.overview)), boxes: await page.evaluate(inPage.boxes, visit.regions ?? []) };
  if (visit.screenshot) {
    const mask = (visit.masks ?? []).map(selector => page.locator(selector));
    await page.screenshot({ path: path.join(out, visit.screenshot), fullPage: true, animations: 'disabled', mask });
  }
  if (visit.axe_tags) {
    save('axe-report.json', await runAxe(page, visit.axe_tags));
    save('reduced-motion.json', await page.evaluate(inPage.motion, describe));
    save('keyboard-walk.json', await walk(page));
  }
  return visit.stretch ? { ...seen, ...(await page.evaluate(inPage.stretch, describe)) } : seen;
}

/** @param {import('playwright-core').Browser} browser @param {Visit} visit */
async function make(browser, visit) {
  const context = await browser.newContext({
    viewport: { width: visit.width, height: visit.height }, locale: visit.locale ?? 'en-US', timezoneId: 'UTC', reducedMotion: 'reduce',
  });
  context.setDefaultTimeout(60_000);
  /** @type {{url: string, kind: string}[]} */
  const lost = [];
  /** @type {string[]} */
  const thrown = [];
  /** @param {import('playwright-core').Request} request */
  const lose = request => lost.push({ url: request.url(), kind: request.resourceType() });
  context.on('requestfailed', request => request.failure()?.errorText === 'net::ERR_ABORTED' || lose(request));
  context.on('response', response => response.status() >= 400 && lose(response.request()));
  context.on('weberror', event => thrown.push(String(event.error().message)));
  const base = { ...visit, version: browser.version(), lost, thrown };
  try {
    const page = await context.newPage();
    return { ...base, status: await load(page, visit), ...(await examine(page, visit)) };
  } catch (error) {
    return { ...base, error: String(error).split('\n')[0] };
  } finally {
    await context.close();
  }
}

/** @param {Visit[]} visits */
async function drive(visits) {
  const found = locate(['playwright-core', 'playwright', '@playwright/test']);
  if (!found) return { missing: 'playwright' };
  if (!axePath && visits.some(visit => visit.axe_tags)) return { missing: 'axe-core' };
  /** @type {typeof import('playwright-core')} */
  const playwright = require(found);
  const made = [];
  for (const name of new Set(visits.map(visit => visit.browser))) {
    const options = guarded(playwright[name]);
    if (!fs.existsSync(options.executablePath ?? playwright[name].executablePath())) return { missing: name };
    const browser = await playwright[name].launch(options);
    for (const visit of visits.filter(each => each.browser === name)) made.push(await make(browser, visit));
    await browser.close();
  }
  return { visits: made };
}

drive(JSON.parse(fs.readFileSync(0, 'utf8'))).then(report => save('playwright-run.json', report));
