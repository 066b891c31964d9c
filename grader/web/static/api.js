const domNode = document.getElementById("api");

// Swagger UI's heading stands outside any landmark, and the next one skips a level.
const secondLevel = ({ React: { createElement, Fragment } }) => ({
  wrapComponents: {
    InfoContainer: (Info) => (props) =>
      createElement(Fragment, null, createElement(Info, props), createElement("h2", null, "Requests")),
  },
});
const onComplete = () => domNode.querySelector(".information-container")?.setAttribute("role", "banner");

// No deepLinking: it nests a link in each button, where a screen reader cannot reach it.
SwaggerUIBundle({ domNode, url: domNode.dataset.spec, validatorUrl: null, syntaxHighlight: false, plugins: [secondLevel], onComplete });
