apiVersion: v1
kind: Service
metadata:
  name: croupier
  labels:
    app.kubernetes.io/name: croupier
spec:
  selector:
    app.kubernetes.io/name: croupier
  ports:
    - name: http
      port: 8080
      targetPort: http
      appProtocol: http
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: kubernetes.io/h2c
