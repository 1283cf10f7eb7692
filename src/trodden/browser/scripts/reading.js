// Tells when one of the page's own handlers reads a field that has been typed in or chosen from.

const READ = ["value", "valueAsNumber", "valueAsDate", "checked", "selectedIndex", "selectedOptions"];

function watch(field) {
  for (const name of READ) {
    const native = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), name);
    if (!native) continue;
    const own = Object.getOwnPropertyDescriptor(field, name);
    if (own) {
      if (!own.get?.isWatching) __troddenRead(); // a framework follows it
      continue;
    }
    function get() {
      if (window.event) __troddenRead();
      return native.get.call(this);
    }
    get.isWatching = true;
    Object.defineProperty(field, name, { ...native, get });
  }
}

for (const kind of ["input", "change"]) {
  addEventListener(kind, (event) => {
    const [field] = event.composedPath();
    if (field.form?.getAttribute("method")?.toLowerCase() === "post") watch(field);
  }, true);
}
