# The instances that answer buyers. docs/server/deploy.md shows how to make the Secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seckill-api
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: api}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: api
          image: seckillctl:dev
          args: [serve, --role=api, "--listen=:8080", --stock=100]
          envFrom:
            - secretRef: {name: seckill}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe: # slow to fail, because a restart at the peak adds to the other pods' load
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 256Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata:
  name: seckill-api
spec:
  selector: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 8080, targetPort: http}
