#!/bin/sh
# Deletes the orders of sale 7 and restocks it. seckillctl sets SECKILL_STOCK.
set -eu
curl --silent --show-error --fail --header "Authorization: Bearer $SHOP_ADMIN_TOKEN" \
  --data "stock=$SECKILL_STOCK" "$SHOP_URL/admin/sales/7/reset"
