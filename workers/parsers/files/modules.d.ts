declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}

declare module "saxen" {
  export class Parser {
    on(event: "openTag", handler: (name: string, getAttributes: () => Record<string, string>) => void): this;
    on(event: "closeTag" | "text" | "cdata", handler: (value: string) => void): this;
    write(xml: string): this;
    end(): Error | null;
  }
}
