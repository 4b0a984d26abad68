import { BellRing } from "lucide-react";
import { useEffect, useState } from "react";
import type { PushSubscriptionData } from "../../../shared/api/push/schemas.ts";
import type { Client } from "../../../shared/client/index.ts";
import { useClient, useRead, useRefresh, useWrite } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import { Badge, Button, formatDate, List, Notice, QueryView, Row, toast } from "../../ui/index.ts";

const isPushSupported = "serviceWorker" in navigator && "PushManager" in window;

/**
 * Returns the localStorage key that holds the subscription id while the member has push notifications enabled in this
 * browser.
 */
const buildStorageKey = (membershipId: string) => `push:${membershipId}`;

async function subscribeToPush(client: Client, membershipId: string): Promise<void> {
  const { public_key } = await client.request("GET W/discuss/push-subscriptions");
  await navigator.serviceWorker.register("/push-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: public_key });
  const device = await client.request(
    "POST W/discuss/push-subscriptions",
    subscription.toJSON() as PushSubscriptionData,
  );
  localStorage.setItem(buildStorageKey(membershipId), device.id);
}

/**
 * Renews the push subscription on each visit, because it is deleted when its session ends and the browser may replace
 * it.
 */
export function PushSubscriptionRenewer() {
  const client = useClient();
  const { membershipId } = useWorkspace();
  useEffect(() => {
    if (
      !isPushSupported ||
      !localStorage.getItem(buildStorageKey(membershipId)) ||
      Notification.permission !== "granted"
    )
      return;
    subscribeToPush(client, membershipId).catch(() =>
      toast.error("Push notifications could not be renewed in this browser."),
    );
  }, [client, membershipId]);
  return null;
}

export function PushDevices() {
  const client = useClient();
  const refresh = useRefresh();
  const { membershipId } = useWorkspace();
  const [isSubscribing, setIsSubscribing] = useState(false);
  const devicesQuery = useRead("GET W/discuss/push-subscriptions", {}, { live: false });
  const currentSubscriptionId = localStorage.getItem(buildStorageKey(membershipId));
  const deleteSubscription = useWrite("DELETE W/discuss/push-subscriptions/{subscription_id}", {
    onSuccess: (_, { subscription_id }) =>
      subscription_id === currentSubscriptionId && localStorage.removeItem(buildStorageKey(membershipId)),
    onError: toast.error,
  });

  async function handleSubscribe() {
    setIsSubscribing(true);
    try {
      if ((await Notification.requestPermission()) !== "granted")
        throw new Error("Allow notifications for this site first.");
      await subscribeToPush(client, membershipId);
      await refresh("GET W/discuss/push-subscriptions");
    } catch (error) {
      toast.error(error as Error);
    }
    setIsSubscribing(false);
  }

  const subscribeButton = (
    <Button size="sm" icon={BellRing} busy={isSubscribing} onClick={handleSubscribe}>
      Notify this browser
    </Button>
  );
  return (
    <QueryView query={devicesQuery}>
      {({ items }) => (
        <>
          {!items.some(({ id }) => id === currentSubscriptionId) && (
            <Notice action={isPushSupported && subscribeButton}>
              {isPushSupported
                ? "This browser gets no notifications yet."
                : "This browser cannot receive push notifications here. It needs HTTPS and, on an iPhone, the Home Screen."}
            </Notice>
          )}
          {items.length > 0 && (
            <List label="Devices">
              {items.map(({ id, service, created_at }) => (
                <Row key={id} title={service} description={`Added ${formatDate(created_at)}`}>
                  {id === currentSubscriptionId && <Badge tone="accent">This browser</Badge>}
                  <Button size="sm" variant="ghost" onClick={() => deleteSubscription.mutate({ subscription_id: id })}>
                    Remove
                  </Button>
                </Row>
              ))}
            </List>
          )}
        </>
      )}
    </QueryView>
  );
}
