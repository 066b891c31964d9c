const domNode = document.getElementById("api");
SwaggerUIBundle({ domNode, url: domNode.dataset.spec, deepLinking: true, validatorUrl: null });
