// The WebSocket end of Slack's Socket Mode, on the port that is given. Each ticket serves once.
// A POST's body goes out as a frame on the newest connection. Any request is told the connections and the acknowledgements.
const http = require("node:http");
const { WebSocketServer } = require("ws");

const tickets = new Set();
const connections = [];
const acknowledged = [];

const server = http.createServer(async (request, response) => {
  let frame = "";
  for await (const part of request) frame += part;
  const newest = connections.at(-1);
  if (frame === "cut") newest.terminate();
  else if (frame) newest.send(frame);
  if (frame.includes('"disconnect"')) setTimeout(() => newest.close(), 1000);
  response.end(JSON.stringify({ connections: connections.length, acknowledged }));
});

const verifyClient = ({ req }) => !tickets.has(req.url) && Boolean(tickets.add(req.url));
new WebSocketServer({ server, verifyClient }).on("connection", (socket) => {
  connections.push(socket);
  socket.on("error", () => {});
  socket.on("message", (frame) => acknowledged.push(JSON.parse(frame).envelope_id));
  socket.send(JSON.stringify({ type: "hello", num_connections: 1, connection_info: { app_id: "A0CI" } }));
});
server.listen(Number(process.argv[2]), "127.0.0.1");
