// Closes the ways out of a page that request interception does not see.

// It also runs at the head of each worker that is made from a blob or a data URL. The barrier gives the others a content security policy.
function closeChannels(inWorker) {
  const refuse = function () { throw new DOMException("The write barrier cannot see this channel.", "SecurityError"); };
  delete self.WebSocketStream;
  delete self.WebTransport;
  if (inWorker) self.WebSocket = refuse;
  if (self.RTCPeerConnection) RTCPeerConnection.prototype.createDataChannel = refuse;
  if (self.RTCDataChannel) RTCDataChannel.prototype.send = refuse;

  const [blobs, urlOf, revoke] = [new Map(), URL.createObjectURL, URL.revokeObjectURL];
  URL.createObjectURL = (blob) => { const url = urlOf(blob); blobs.set(url, blob); return url; };
  URL.revokeObjectURL = (url) => { blobs.delete(url); revoke(url); };
  const head = `(${closeChannels})(true);\n`;
  const script = (...parts) => urlOf(new Blob(parts, { type: "text/javascript" }));
  const guarded = (url, isModule) => {
    if (isModule) return script(...[script(head), blobs.has(url) ? script(blobs.get(url)) : url].map((part) => `import ${JSON.stringify(part)};`));
    return script(head, blobs.get(url) ?? `importScripts(${JSON.stringify(url)})`);
  };
  for (const kind of ["Worker", "SharedWorker"].filter((name) => self[name])) {
    self[kind] = new Proxy(self[kind], {
      construct(native, [url, ...rest], made) {
        const isLocal = /^\s*(blob|data):/i.test(url);
        return Reflect.construct(native, [isLocal ? guarded(String(url), rest[0]?.type === "module") : url, ...rest], made);
      },
    });
  }
}
closeChannels(false);

// The browser fetches what speculation rules name by itself. It reads them only after this observer has run.
function dropSpeculation(root) {
  const drop = () => root.querySelectorAll('script[type="speculationrules" i]').forEach((rules) => rules.remove());
  new MutationObserver(drop).observe(root, { subtree: true, childList: true });
  return root;
}
dropSpeculation(document);
Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, { apply: (...call) => dropSpeculation(Reflect.apply(...call)) });
