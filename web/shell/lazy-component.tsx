import { type ComponentType, createContext, type ReactNode, useContext, useEffect, useState } from "react";

/** The node rendered while a lazy component's module is loading. */
export const LoadingFallbackContext = createContext<ReactNode>(null);

/**
 * Returns a component that imports `exportName` on first render: `createLazyComponent(() => import("./tasks.tsx"),
 * "TaskPage")`. React's `lazy` is not used, because React delays suspended content by 300 ms even if it loads sooner.
 */
export function createLazyComponent<Module, Name extends keyof Module>(
  importModule: () => Promise<Module>,
  exportName: Name,
): Module[Name] {
  let cachedComponent: ComponentType | undefined;

  async function fetchComponent() {
    cachedComponent = (await importModule())[exportName] as ComponentType;
    return { Component: cachedComponent };
  }

  function LazyComponent(props: object) {
    const loadingFallback = useContext(LoadingFallbackContext);
    const [{ Component, error }, setResult] = useState<{ Component?: ComponentType; error?: Error }>({
      Component: cachedComponent,
    });
    useEffect(() => {
      if (!Component) fetchComponent().then(setResult, (error) => setResult({ error }));
    }, [Component]);
    if (error) throw error;
    if (!Component) return loadingFallback;
    return (
      <LoadingFallbackContext value={null}>
        <Component {...props} />
      </LoadingFallbackContext>
    );
  }

  return LazyComponent as Module[Name];
}
