import type { Receipt } from "../../../../shared/api/core/receipts.ts";
import { useClient, useRefresh, useWrite } from "../../../../shared/client/react/index.ts";
import { toast } from "../../../ui/index.ts";

/** Returns mutation options that show the receipt in a toast, with Undo if the operation is reversible. */
export function useReceiptToast() {
  const client = useClient();
  const refresh = useRefresh();

  // Calls the client directly instead of through a mutation hook, because the component that made the change may have
  // unmounted.
  const undoOperation = ({ operation_id }: Receipt) =>
    client.request("POST W/operation-receipts/{operation_id}/undo", { operation_id }).then(({ summary }) => {
      toast(summary);
      return refresh();
    }, toast.error);

  return {
    onSuccess: ({ receipt }: { receipt: Receipt }) =>
      toast(receipt.summary, receipt.reversible ? { label: "Undo", onClick: () => undoOperation(receipt) } : undefined),
    onError: toast.error,
  };
}

export const useUpdateTask = () => useWrite("PATCH W/tasks/{task}", useReceiptToast());
