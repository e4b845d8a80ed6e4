# UNTESTED: no Kubernetes cluster has run this.
#
# Three nodes behind an Ingress, on a PostgreSQL of yours. Set the image, the host name and the
# range that the Ingress's requests come from, and then:
#
#   kubectl create secret generic orrery --from-literal=ORRERY_DB=postgres://... --from-literal=ORRERY_ADMIN_KEY=...
#   kubectl create secret tls orrery-tls --cert=site.pem --key=site.pem.key
#   kubectl apply -f kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orrery
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: orrery }
  template:
    metadata:
      labels: { app: orrery }
    spec:
      terminationGracePeriodSeconds: 30 # --drain-timeout, and time to close
      enableServiceLinks: false # they would be variables named ORRERY_...
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: orrery }
      containers:
        - name: orrery
          image: registry.example.com/orrery:1
          envFrom:
            - secretRef: { name: orrery }
          env:
            - { name: ORRERY_ADVERTISE, value: "https://play.example.com" }
            - { name: ORRERY_TRUSTED_PROXIES, value: 10.0.0.0/8 }
            - { name: ORRERY_NO_UDP, value: "true" }
            - { name: ORRERY_CLUSTER_LISTEN, value: ":7351" }
            - name: ORRERY_CLUSTER_ADVERTISE
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          ports:
            - { name: http, containerPort: 7350 }
            - { name: cluster, containerPort: 7351 }
          startupProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /livez, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: "1", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: orrery
spec:
  selector: { app: orrery }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orrery
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: orrery }
---
# The controller must pass WebSockets, and bodies as large as the game's folder.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: orrery
spec:
  tls:
    - { hosts: [play.example.com], secretName: orrery-tls }
  rules:
    - host: play.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: orrery, port: { name: http } }
