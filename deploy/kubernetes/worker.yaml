# The worker prepares the sale, stores its orders and answers the admin.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seckill-worker
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: worker}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: worker
          image: seckillctl:dev
          args: [serve, --role=worker, "--listen=:8081", --stock=100]
          envFrom:
            - secretRef: {name: seckill}
          ports:
            - {name: http, containerPort: 8081}
          startupProbe: # it answers nothing until the sale is prepared
            httpGet: {path: /health, port: http}
            periodSeconds: 2
            failureThreshold: 150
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
  name: seckill-worker
spec:
  selector: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: worker}
  ports:
    - {name: http, port: 8081, targetPort: http}
