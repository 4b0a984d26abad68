import type { ReactNode } from "react";
import { Modal, ModalTitle } from "../ui/dialog.tsx";

export const Drawer = ({ onClose, children }: { onClose(): void; children: ReactNode }) => (
  <Modal onClose={onClose} className="inset-y-0 start-0 z-50 w-72 border-e bg-canvas shadow-float outline-none">
    <ModalTitle className="sr-only">Navigation</ModalTitle>
    {children}
  </Modal>
);
