export function us_socket_local_port(listenSocket: unknown): number;
