// Shows Web Push notifications and opens their URLs. It has no fetch handler, so it never serves a stale app.

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("push", (event) => {
  const { title, body, tag, href } = event.data.json();
  event.waitUntil(self.registration.showNotification(title, { body, tag, icon: "/icon.svg", data: { href } }));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openUrl(new URL(event.notification.data.href, self.location.origin).href));
});

async function openUrl(url) {
  const tabs = await self.clients.matchAll({ type: "window" });
  const tab = tabs.find((candidate) => new URL(candidate.url).pathname === new URL(url).pathname);
  if (tab) await (await tab.focus()).navigate(url);
  else await self.clients.openWindow(url);
}
