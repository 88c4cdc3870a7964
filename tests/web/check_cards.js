// Has Microsoft's own library read each Teams message of standard input. It prints what is wrong, and else "valid".
const { AdaptiveCard, SerializationContext, Versions } = require("adaptivecards");

for (const line of require("node:fs").readFileSync(0, "utf8").trim().split("\n")) {
  const [card, context] = [new AdaptiveCard(), new SerializationContext(Versions.v1_2)];
  card.parse(JSON.parse(line).attachments[0].content, context);
  const events = [...Array(context.eventCount).keys()].map((index) => context.getEventAt(index));
  console.log([...events, ...card.validateProperties().validationEvents].map((event) => event.message).join(" ") || "valid");
}
