# Run `npm run build` first. Its bundle is the whole operator.
FROM node:22-bookworm-slim
COPY dist/main.mjs /operator.mjs
USER 1000
ENTRYPOINT ["node", "/operator.mjs"]
