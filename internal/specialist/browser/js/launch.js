// Finds the project's packages, and says how to start a browser behind the guard's proxy.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

/**
 * Resolves the first of the packages that the project, NODE_PATH or npm's global folder has.
 * @param {string[]} names
 * @param {string} [beside] a file whose own dependencies count too
 * @returns {string | undefined}
 */
function locate(names, beside) {
  const nodeDir = path.dirname(process.execPath);
  const paths = [beside ?? process.cwd(), process.cwd(), path.join(nodeDir, '..', 'lib'), nodeDir];
  for (const name of names) {
    try {
      return require.resolve(name, { paths });
    } catch {
      continue;
    }
  }
  return undefined;
}

/**
 * @param {import('playwright-core').BrowserType} type
 * @param {import('playwright-core').LaunchOptions} options
 * @returns {import('playwright-core').LaunchOptions}
 */
function guarded(type, options = {}) {
  const all = { ...options, proxy: { server: process.env.WT_PROXY_URL ?? '' } };
  if (type.name() !== 'chromium') return all;
  // QUIC and WebRTC would otherwise go round the proxy.
  all.args = [...(all.args ?? []), '--disable-quic', '--force-webrtc-ip-handling-policy=disable_non_proxied_udp'];
  if (!all.executablePath && !all.channel && !fs.existsSync(type.executablePath())) {
    all.executablePath = process.env.WT_CHROMIUM || undefined;
  }
  return all;
}

module.exports = { locate, guarded };
