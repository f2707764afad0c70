package open

import (
	"context"

	"attune.io/attune/internal/source/awsauth"
	"attune.io/attune/internal/source/cloudwatch"
	"attune.io/attune/internal/usage"
)

func (o opener) cloudWatch(ctx context.Context) (usage.Source, error) {
	c := o.settings.Metrics.CloudWatch
	identity, err := awsauth.Load(ctx, c.Region, c.RoleARN)
	if err != nil {
		return nil, err
	}
	return cloudwatch.New(cloudwatch.Config{
		AWS: identity, Cluster: c.ClusterName,
		Transport: o.agentTransport(), Limits: o.Rates.At("cloudwatch "+c.Region+" "+c.RoleARN, o.Limits), Observe: o.Observe, Now: o.now,
	}), nil
}
