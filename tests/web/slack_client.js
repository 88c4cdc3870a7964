// Slack's own client, against the Web API at the given address. It acknowledges each press, and names it.
const { SocketModeClient } = require("@slack/socket-mode");

const [slackApiUrl, appToken] = process.argv.slice(2);
const client = new SocketModeClient({ appToken, clientOptions: { slackApiUrl } });
client.on("interactive", async ({ body, ack }) => {
  await ack();
  console.error(`${body.user.id} pressed ${body.actions[0].action_id}`);
});
client.start();
