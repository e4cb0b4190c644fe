package cluster

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
)

// Forward connects to a port of a pod through the API server. The connection ends with the context.
func (c *Client) Forward(ctx context.Context, namespace, pod string, port int32) (net.Conn, error) {
	dialer, err := c.forwardDialer(namespace, pod)
	if err != nil {
		return nil, err
	}
	// The dialer takes no context, so it works beside the caller.
	near, far := net.Pipe()
	connected := make(chan error, 1)
	context.AfterFunc(ctx, func() { _ = far.Close() })
	go func() {
		tunnel, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
		if err != nil {
			connected <- err
			return
		}
		context.AfterFunc(ctx, func() { _ = tunnel.Close() })
		stream, err := openStream(tunnel, port)
		if connected <- err; err == nil {
			go func() { _, _ = io.Copy(stream, far) }()
			_, _ = io.Copy(far, stream)
			_ = far.Close()
		}
	}()
	select {
	case err := <-connected:
		return near, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// forwardDialer prefers a WebSocket, as kubectl does. Kubernetes 1.30 and some proxies have only SPDY.
func (c *Client) forwardDialer(namespace, pod string) (httpstream.Dialer, error) {
	address := c.Typed.CoreV1().RESTClient().Post().Namespace(namespace).Resource("pods").Name(pod).SubResource("portforward").URL()
	webSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(address, c.Config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(c.Config)
	if err != nil {
		return nil, err
	}
	plain := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, address)
	return portforward.NewFallbackDialerForStreaming(webSocket, plain, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}

// openStream also opens the error stream, since the kubelet connects only once it has both.
func openStream(tunnel httpstream.Connection, port int32) (data httpstream.Stream, err error) {
	for _, kind := range []string{corev1.StreamTypeError, corev1.StreamTypeData} {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		if data, err = tunnel.CreateStream(headers); err != nil {
			return nil, fmt.Errorf("forwarding port %d: %w", port, err)
		}
	}
	return data, nil
}
