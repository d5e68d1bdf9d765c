// k6 has no TextEncoder, which generated code needs as it loads. So this module is imported first.
import { configureTextEncoding } from "@bufbuild/protobuf/wire";

configureTextEncoding({
  checkUtf8: (text: string): boolean => !/[\ud800-\udfff]/u.test(text),
  encodeUtf8: (text: string) => Uint8Array.from([...unescape(encodeURIComponent(text))], (byte) => byte.charCodeAt(0)),
  decodeUtf8: (bytes: Uint8Array): string =>
    decodeURIComponent(escape(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))),
});
