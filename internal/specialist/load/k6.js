// The load for a bare URL, when k6 is the tool.
import http from 'k6/http';

/** @type {{requests: number, workers: number, method: string, body: string, headers: Record<string, string> | null}} */
const shape = JSON.parse(__ENV.WT_SHAPE);

/** @type {import('k6/options').Options} */
export const options = { vus: shape.workers, iterations: shape.requests, maxRedirects: 0, discardResponseBodies: true };

export default function request() {
  http.request(shape.method, __ENV.BASE_URL, shape.body || null, { headers: shape.headers ?? {} });
}
