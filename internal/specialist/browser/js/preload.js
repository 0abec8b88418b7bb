// Loaded into Playwright's own processes, so that the project's tests browse behind the guard's proxy.
'use strict';
const { locate, guarded } = require('./launch.js');

const entry = process.argv[1] ?? '';
const core = /node_modules[\\/].*playwright/.test(entry) && locate(['playwright-core'], require('node:fs').realpathSync(entry));
if (core) {
  /** @type {typeof import('playwright-core')} */
  const playwright = require(core);
  for (const type of [playwright.chromium, playwright.firefox, playwright.webkit]) {
    const launch = type.launch.bind(type);
    const launchPersistent = type.launchPersistentContext.bind(type);
    type.launch = options => launch(guarded(type, options));
    type.launchPersistentContext = (dir, options) => launchPersistent(dir, guarded(type, options));
  }
  const newContext = playwright.request.newContext.bind(playwright.request);
  playwright.request.newContext = options => newContext({ ...options, proxy: { server: process.env.WT_PROXY_URL ?? '' } });
}
