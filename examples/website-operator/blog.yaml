apiVersion: example.com/v1
kind: Website
metadata:
  name: blog
spec:
  image: nginxinc/nginx-unprivileged
  replicas: 2
