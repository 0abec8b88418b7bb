// Talks to the studio's server.

// The token leaves the address bar at once, so that it is not in screenshots or shared links.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.hash);
}
const token = sessionStorage.getItem("token") ?? "";

/**
 * Gets a route, or posts to it if there is a body.
 * @template T
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function api(route, body) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/v1${route}`, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  const reply = await response.json();
  if (response.status === 401) throw new Error("Open the address that `wicked-testing studio` printed, with its token.");
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/**
 * Keeps the event stream open. It has no replay, so each new connection is announced as a heartbeat.
 * @param {(event: CrewEvent) => void} listen
 * @param {(connected: boolean) => void} report
 */
export function stream(listen, report) {
  const socket = new WebSocket(`ws://${location.host}/ws?token=${encodeURIComponent(token)}`);
  socket.addEventListener("open", () => {
    report(true);
    listen({ type: "heartbeat", session: "", ts: "", seq: 0 });
  });
  socket.addEventListener("message", (message) => listen(JSON.parse(message.data)));
  socket.addEventListener("close", () => {
    report(false);
    setTimeout(() => stream(listen, report), 2000);
  });
}
