import { Component, type ReactNode } from "react";
import { Button, Notice } from "../ui/index.ts";
import { LoadingFallbackContext } from "./lazy-component.tsx";

interface ErrorBoundaryProps {
  loadingFallback?: ReactNode;
  children?: ReactNode;
}

/** Contains render errors in `children`, and supplies `loadingFallback` to lazy components among them. */
export class ErrorBoundary extends Component<ErrorBoundaryProps, { hasError: boolean }> {
  override state = { hasError: false };

  static getDerivedStateFromError = () => ({ hasError: true });

  override render() {
    if (!this.state.hasError)
      return <LoadingFallbackContext value={this.props.loadingFallback}>{this.props.children}</LoadingFallbackContext>;
    const reloadButton = (
      <Button size="sm" onClick={() => location.reload()}>
        Reload
      </Button>
    );
    return (
      <Notice tone="danger" className="m-2" action={reloadButton}>
        This could not be shown. The connection may have dropped, or Colloquy was updated.
      </Notice>
    );
  }
}
